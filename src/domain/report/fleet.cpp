#include "domain/report/fleet.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"
#include "domain/report/html.hpp"
#include "domain/report/markdown.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::report {
namespace {

constexpr std::string_view kNotJudged = "not judged";
constexpr std::string_view kUnreadable = "unreadable";

// The table, in no format yet.
struct FleetTable {
  struct Verdict {
    Support support;  // gives the colour
    std::string_view words;
  };
  struct Row {
    std::string image;
    std::vector<Verdict> verdicts;
    std::string remark;
  };

  std::vector<Pool> columns;
  std::vector<Row> rows;
};

// If the user named no GPU, the columns are all those that any report has.
std::vector<Pool> columns_of(const Fleet& fleet) {
  std::vector<gpu::Gpu> gpus = fleet.gpus;
  if (gpus.empty() && fleet.pools.empty())
    for (const CheckReport& image : fleet.images)
      for (const GpuVerdict& gpu : image.gpus) gpus.push_back(gpu.gpu);
  std::vector<Pool> columns = fleet.pools;
  std::set<gpu::Target> seen;
  for (const gpu::Gpu& gpu : gpus)
    if (seen.insert(gpu.target).second) columns.push_back({gpu.label(), {gpu}});
  return columns;
}

FleetTable table_of(const Fleet& fleet) {
  FleetTable table{.columns = columns_of(fleet)};
  for (const CheckReport& image : fleet.images) {
    FleetTable::Row& row = table.rows.emplace_back(FleetTable::Row{image.name, {}, tally_of(image.findings)});
    for (const Pool& column : table.columns) {
      const std::optional<Support> verdict = verdict_on(column, image);
      row.verdicts.push_back({verdict.value_or(Support::not_made_for), verdict ? name_of(*verdict) : kNotJudged});
    }
  }
  for (const Unreadable& image : fleet.unreadable)
    table.rows.push_back({image.name,
                          std::vector(table.columns.size(), FleetTable::Verdict{Support::unknown, kUnreadable}),
                          "not checked"});
  return table;
}

// Returns the sentences that qualify the table.
std::vector<std::string> remarks_on(const Fleet& fleet) {
  std::vector<std::string> remarks;
  remarks.reserve(fleet.pools.size() + fleet.unreadable.size());
  for (const Pool& pool : fleet.pools)
    remarks.push_back(
        fmt::format("The pool {} has {}.", pool.name, util::join_words(gpu::target_ids(pool.gpus), "and")));
  if (!std::ranges::all_of(fleet.images, &CheckReport::gpus_were_asked))
    remarks.emplace_back("Where no GPU was named or labelled, gaps fail nothing; add --gpu or --pool.");
  if (std::ranges::any_of(fleet.images, &CheckReport::is_quick))
    remarks.push_back(fmt::format("{}.", kQuickScanNotice));
  for (const Unreadable& image : fleet.unreadable) remarks.push_back("error: " + image.error);
  return remarks;
}

std::string remark_lines(const Fleet& fleet) {
  std::string lines;
  for (const std::string& remark : remarks_on(fleet)) lines += util::printable(remark) + "\n";
  return lines;
}

bool has_findings_to_show(const CheckReport& image, bool verbose) {
  return verbose ? !image.findings.empty() : fails(image.findings, Severity::warning);
}

}  // namespace

std::optional<Support> verdict_on(const Pool& pool, const CheckReport& image) {
  Support worst = Support::covered;
  for (const gpu::Gpu& gpu : pool.gpus) {
    const auto found =
        std::ranges::find(image.gpus, gpu.target, [](const GpuVerdict& each) { return each.gpu.target; });
    if (found == image.gpus.end()) return std::nullopt;
    worst = std::min(worst, found->verdict());
  }
  return worst;
}

std::string to_text(const Fleet& fleet, const TextStyle& style) {
  const FleetTable table = table_of(fleet);
  std::vector<std::vector<Cell>> rows{{{"image", kBold}}};
  for (const Pool& column : table.columns) rows[0].push_back({column.name, kBold});
  rows[0].push_back({"findings", kBold});
  for (const FleetTable::Row& row : table.rows) {
    rows.push_back({{row.image}});
    for (const auto& [support, words] : row.verdicts) rows.back().push_back({std::string(words), colour_of(support)});
    rows.back().push_back({row.remark});
  }
  // The table comes last, so that it is what stays on the screen.
  std::string text;
  for (const CheckReport& image : fleet.images)
    if (style.verbose ? !image.findings.empty() : fails(image.findings))
      text += style.paint(util::printable(image.name), kBold) + ":\n" + to_text(image.findings, style) + "\n";
  const std::string remarks = remark_lines(fleet);
  return text + table_text(rows, style) + (remarks.empty() ? "" : "\n" + remarks);
}

std::string to_markdown(const Fleet& fleet, bool verbose) {
  const FleetTable table = table_of(fleet);
  MarkdownRows rows{{"image"}};
  for (const Pool& column : table.columns) rows[0].push_back(code_span(column.name));
  rows[0].emplace_back("findings");
  for (const FleetTable::Row& row : table.rows) {
    rows.push_back({code_span(row.image)});
    for (const auto& [support, words] : row.verdicts) rows.back().push_back(markdown_cell(support, words));
    rows.back().push_back(row.remark);
  }
  std::string text = markdown_table(rows);
  if (const std::string remarks = remark_lines(fleet); !remarks.empty()) text += "\n" + code_block(remarks);
  for (const CheckReport& image : fleet.images)
    if (has_findings_to_show(image, verbose))
      text += "\n### " + code_span(image.name) + "\n\n" + code_block(to_text(image.findings, {.verbose = verbose}));
  return text;
}

std::string to_html(const Fleet& fleet) {
  const FleetTable table = table_of(fleet);
  std::string html = R"(<div class="scroll" tabindex="0"><table id="fleet"><tr><th scope="col">image</th>)";
  for (const Pool& column : table.columns) html += "<th scope=\"col\">" + escaped(column.name) + "</th>";
  html += "<th scope=\"col\">findings</th></tr>\n";
  std::set<Support> shown;
  for (const FleetTable::Row& row : table.rows) {
    html += "<tr><th scope=\"row\">" + escaped(row.image) + "</th>";
    for (const auto& [support, words] : row.verdicts) {
      html += support_cell(support, words);
      if (words == name_of(support)) shown.insert(support);
    }
    html += "<td>" + row.remark + "</td></tr>\n";
  }
  html += "</table></div>\n" + legend_of(shown);
  for (const std::string& remark : remarks_on(fleet)) html += "<p>" + escaped(remark) + "</p>\n";
  for (const CheckReport& image : fleet.images)
    if (!image.findings.empty()) html += "<h2>" + escaped(image.name) + "</h2>\n" + findings_html(image.findings);
  return html_page(util::count_of(table.rows.size(), "image"), html);
}

util::Value to_value(const Fleet& fleet) {
  using util::Value;
  Value images = Value::Array();
  for (const CheckReport& image : fleet.images) images.push(to_value(image));
  Value unreadable = Value::Array();
  for (const Unreadable& image : fleet.unreadable)
    unreadable.push(Value::Object{{"name", image.name}, {"error", image.error}});
  Value pools = Value::Array();
  for (const Pool& pool : fleet.pools) {
    Value verdicts = Value::Array();
    for (const CheckReport& image : fleet.images)
      verdicts.push(name_of(verdict_on(pool, image).value_or(Support::unknown)));
    pools.push(Value::Object{{"name", pool.name}, {"gpus", gpu::target_ids(pool.gpus)}, {"verdicts", verdicts}});
  }
  Value document = Value::Object{{"schema", 1}};
  document.add("images", std::move(images));
  document.add("unreadable", std::move(unreadable));
  document.add("pools", std::move(pools));
  return document;
}

std::vector<Finding> findings_of(const Fleet& fleet) {
  std::vector<Finding> all;
  for (const CheckReport& image : fleet.images) {
    for (Finding finding : image.findings) {
      finding.message.insert(0, image.name + ": ");
      if (finding.paths.empty()) finding.paths = {image.name};
      all.push_back(std::move(finding));
    }
  }
  return all;
}

}  // namespace gfxstack::report
