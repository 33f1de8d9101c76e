#pragma once

#include <string_view>

namespace gfxstack::report {

// The style sheet of the HTML report.
inline constexpr std::string_view kPageStyle = R"css(
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --faint: #57606a; --line: #d0d7de; --card: #f6f8fa;
  --bad: #b3202c; --bad-ground: #ffe9e7; --weak: #7a5200; --weak-ground: #fff4c9; --good: #146c2e;
  --good-ground: #e0f7e5; --live: #2f6fd0; --dead: #d9730d; }
@media (prefers-color-scheme: dark) {
  :root { --page: #11151a; --ink: #e4e9ef; --faint: #9ba6b2; --line: #343c46; --card: #1a2028; --bad: #ff9089;
    --bad-ground: #41191c; --weak: #e8bd52; --weak-ground: #382c0d; --good: #6cd68a; --good-ground: #12301c;
    --live: #5c9cf5; --dead: #f09a45; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 1rem; max-width: 62rem; background: var(--page); color: var(--ink);
  font: 1rem/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: .5rem 0 .2rem; font-size: 1.5rem; }
h2 { margin: 2rem 0 .6rem; font-size: 1.2rem; }
h3 { margin: 0; font-size: 1rem; }
p, ul { margin: .35rem 0; }
code { font: .88em ui-monospace, monospace; }
summary { cursor: pointer; color: var(--faint); }
.faint, small { color: var(--faint); font-weight: normal; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: .92rem; }
th, td { padding: .35rem .6rem; border: 1px solid var(--line); text-align: center; overflow-wrap: normal; }
th[scope=row] { position: sticky; left: 0; min-width: 9rem; background: var(--page); text-align: left;
  font-weight: normal; overflow-wrap: anywhere; }
.verdict th[scope=row], .verdict td { font-weight: bold; }
td.bad { color: var(--bad); background: var(--bad-ground); }
td.weak { color: var(--weak); background: var(--weak-ground); }
td.good { color: var(--good); background: var(--good-ground); }
article { margin: .7rem 0; padding: .6rem .8rem; border-left: 4px solid var(--tone); background: var(--card);
  --tone: var(--faint); }
article.error { --tone: var(--bad); }
article.warning { --tone: var(--weak); }
article h3 { color: var(--tone); }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .15rem .8rem; color: var(--faint);
  font-size: .88rem; }
dt { font-weight: bold; }
dd { margin: 0; }
figure { margin: 1rem 0; }
figcaption { font-weight: bold; }
.measure { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: .15rem 1rem; margin: .55rem 0;
  font-size: .92rem; }
.bar { grid-column: 1 / -1; display: flex; height: .7rem; background: var(--card); }
.bar span { min-width: 1px; }
.live { background: var(--live); }
.dead { background: repeating-linear-gradient(135deg, var(--dead) 0 4px, transparent 4px 6px); }
.key { display: inline-block; width: .8em; height: .8em; margin: 0 .3em 0 .9em; }
.bar, .key { print-color-adjust: exact; }
)css";

}  // namespace gfxstack::report
