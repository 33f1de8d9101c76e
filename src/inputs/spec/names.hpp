#pragma once

// The names that go into a Containerfile or a command line as they are. None can hold a space, a quote or a `$`.

#include <string_view>

namespace gfxstack::spec {

// Lower-case letters and digits, joined by single dots, underscores or by dashes: one part of an image's name.
bool is_plain_name(std::string_view text);

// [REGISTRY/]NAME[:TAG]
bool is_image_name(std::string_view text);

// The same, perhaps with @DIGEST.
bool is_image_reference(std::string_view text);

// NAME[:ARCHITECTURE][=VERSION|/SUITE]
bool is_package(std::string_view text);

// The name of a Python or conda package.
bool is_project_name(std::string_view text);

// The same, with `*` allowed.
bool is_project_pattern(std::string_view text);

// A version of a Python package, as far as its characters tell.
bool is_python_version(std::string_view text);

bool is_sha256(std::string_view text);

// Of git: 40 or 64 hexadecimal digits.
bool is_commit(std::string_view text);

// A branch, a tag or a commit.
bool is_git_ref(std::string_view text);

// A path that no shell, COPY instruction or search path takes for anything else.
bool is_plain_path(std::string_view text);

}  // namespace gfxstack::spec
