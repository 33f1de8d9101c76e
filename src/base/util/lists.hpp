#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

namespace gfxstack::util {

template <class Range, class Item>
bool has(const Range& items, const Item& item) {
  return std::find(std::begin(items), std::end(items), item) != std::end(items);
}

template <class Item>
void add_once(std::vector<Item>& items, std::type_identity_t<Item> item) {
  if (!has(items, item)) items.push_back(std::move(item));
}

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

// The first item whose `name` is that, or null.
template <class Range, class Name>
auto find_named(Range& items, const Name& name) -> decltype(&*std::begin(items)) {
  for (auto& item : items)
    if (item.name == name) return &item;
  return nullptr;
}

}  // namespace gfxstack::util
