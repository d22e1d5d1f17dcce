#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <array>

#include "io/decoders.hpp"
#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

class Recoder : public Stream {
 public:
  Recoder(std::unique_ptr<Stream> wide, const char* encoding, std::string name)
      : wide_(std::move(wide)),
        name_(std::move(name)),
        encoding_(encoding),
        from_(ucnv_open(encoding, &status_)),
        to_(ucnv_open("UTF-8", &status_)) {
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &status_);
  }

  std::uint64_t file_position() const override { return wide_->file_position(); }

 private:
  std::size_t produce(char* data, std::size_t bytes) override {
    char* out = data;
    for (bool at_end = false; out == data && !at_end;) {
      if (unread_ == filled_) {
        unread_ = block_.data();
        filled_ = unread_ + wide_->read(block_.data(), block_.size());
      }
      at_end = unread_ == filled_;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, data + bytes, &unread_, filled_,
                     pivot_.data(), &pivot_unread_, &pivot_filled_, pivot_.data() + pivot_.size(),
                     UBool{false}, static_cast<UBool>(at_end), &status_);
      if (status_ == U_BUFFER_OVERFLOW_ERROR) status_ = U_ZERO_ERROR;
      if (status_ > U_ZERO_ERROR) {
        throw content_error(name_,
                            fmt::format("is cut off or damaged, and no whole {}", encoding_));
      }
    }
    return to_size(out - data);
  }

  std::unique_ptr<Stream> wide_;
  std::string name_;
  std::string encoding_;
  UErrorCode status_ = U_ZERO_ERROR;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<char, 1 << 15> block_{};
  const char* unread_ = block_.data();
  const char* filled_ = block_.data();
  std::array<UChar, 1 << 10> pivot_{};
  UChar* pivot_unread_ = pivot_.data();
  UChar* pivot_filled_ = pivot_.data();
};

}  // namespace

Text as_utf8(Text text, const std::string& name) {
  constexpr int no_evidence = 30;  // ICU gives a few stray NUL bytes this much for UTF-16.
  const std::string_view start = text.stream->peek(64);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), start.data(), static_cast<int>(start.size()), &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  if (match == nullptr || ucsdet_getConfidence(match, &status) <= no_evidence) return text;
  // Code pages can only be guessed, and their names are as good as any when left as bytes.
  const std::string encoding = ucsdet_getName(match, &status);
  if (!encoding.starts_with("UTF-16") && !encoding.starts_with("UTF-32")) return text;
  return {std::make_unique<Recoder>(std::move(text.stream), encoding.c_str(), name), true};
}

}  // namespace skerry::detail
