#pragma once

#include <clocale>

namespace gfxstack::image {

// libarchive drops a zip member's UTF-8 name if the locale cannot spell it. Tar is handled without this, because with
// it libarchive would normalise names, and a name must stay the bytes that it is.
class Utf8Locale {
 public:
  Utf8Locale() : previous_(uselocale(utf8())) {}
  ~Utf8Locale() { uselocale(previous_); }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

 private:
  static locale_t utf8() {
    static locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t previous_;
};

}  // namespace gfxstack::image
