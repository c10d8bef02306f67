#include "clearway/parsing/load_depth_image.hpp"

#include <png.h>

#include <array>
#include <bit>
#include <csetjmp>
#include <cstring>
#include <new>
#include <string_view>

#include "clearway/core/error.hpp"
#include "clearway/parsing/internal/read_file.hpp"

namespace clearway {
namespace {
/// libpng's reader, on bytes in memory. Samples are taken as they are, whatever gamma the file states.
class PngReader {
 public:
  explicit PngReader(std::string_view bytes)
      : rest_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ != nullptr) return;
    png_destroy_read_struct(&png_, nullptr, nullptr);
    throw std::bad_alloc();
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  DepthImage read(std::optional<double> scale) {
    guarded([this] {
      png_set_read_fn(png_, this, on_read);
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);             // The limit is on their product.
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // Text and profiles are not unpacked.
      png_read_info(png_, info_);
    });
    const std::size_t width = png_get_image_width(png_, info_);
    const std::size_t height = png_get_image_height(png_, info_);
    if (png_get_bit_depth(png_, info_) != 16 || png_get_color_type(png_, info_) != PNG_COLOR_TYPE_GRAY)
      throw InputError("the image is not 16-bit greyscale; save the camera's depths, and not a picture of them");
    if (width > detail::kMaxCloudPoints / height) {
      throw InputError("the image is " + std::to_string(width) + " x " + std::to_string(height) +
                       ", which is more than the limit of " + std::to_string(detail::kMaxCloudPoints) + " pixels");
    }
    std::vector<std::uint16_t> pixels(width * height);
    guarded([&] {
      if (std::endian::native == std::endian::little) png_set_swap(png_);
      for (int pass = png_set_interlace_handling(png_); pass > 0; --pass) {
        for (std::size_t row = 0; row < height; ++row)
          png_read_row(png_, reinterpret_cast<png_bytep>(&pixels[row * width]), nullptr);
      }
      png_read_end(png_, nullptr);
    });
    return {width, height, pixels, scale};
  }

 private:
  /// libpng leaves by `longjmp` at an error, so `work` must own nothing that has a destructor.
  template <class Work>
  void guarded(const Work& work) {
    if (setjmp(png_jmpbuf(png_)) != 0) throw InputError(std::string("the PNG file is damaged: ") + error_.data());
    work();
  }

  static void on_error(png_structp png, png_const_charp message) {
    auto& error = static_cast<PngReader*>(png_get_error_ptr(png))->error_;
    std::string_view(message).copy(error.data(), error.size() - 1);
    png_longjmp(png, 1);
  }

  static void on_read(png_structp png, png_bytep out, std::size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) png_error(png, "it ends too soon");
    std::memcpy(out, rest.data(), count);
    rest.remove_prefix(count);
  }

  std::string_view rest_;
  std::array<char, 256> error_{};
  png_structp png_;
  png_infop info_;
};
}  // namespace

DepthImage load_depth_image(const std::filesystem::path& file, std::optional<double> scale) {
  constexpr std::size_t kMaxBytes = std::size_t{64} << 20U;  // The largest image fits, though it is not compressed.
  const std::string bytes = detail::read_file(file, kMaxBytes);
  try {
    if (!bytes.starts_with("\x89PNG")) throw InputError("this is no PNG file; save the depths as 16-bit greyscale PNG");
    return PngReader(bytes).read(scale);
  } catch (const InputError& error) {
    throw InputError(file.string(), error.what());
  }
}
}  // namespace clearway
