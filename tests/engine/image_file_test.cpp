#include "inputs/engine/image_file.hpp"

#include <gtest/gtest.h>

#include "base/util/error.hpp"

namespace gfxstack::engine {
namespace {

TEST(ImageFile, IsNamedAsSkopeoNamesIt) {
  EXPECT_EQ(ImageFile::parse("a.tar").location(), "docker-archive:a.tar");
  EXPECT_EQ(ImageFile::parse("oci-archive:/a.tar").location(), "oci-archive:/a.tar");
  EXPECT_EQ(ImageFile::parse("a.sif").location(), "sif:a.sif");
  EXPECT_EQ(ImageFile::parse("sif:a").format, ImageFile::Format::sif);
  const ImageFile layout = ImageFile::parse("oci:folder:app:1");
  EXPECT_EQ(layout.location(), "oci:folder");
  EXPECT_EQ(layout.name, "app:1");
}

TEST(ImageFile, IsNeverMistakenForAnotherKindOfDestination) {
  for (const char* text : {"", "oci:", "docker://host/app", "app:latest", "oci-archive:app.sif", "sif:app:1"})
    EXPECT_THROW(ImageFile::parse(text), util::Error) << text;
}

}  // namespace
}  // namespace gfxstack::engine
