#include "oracle/pcre.hpp"

#include <pcre2.h>

namespace guardfuzz {
namespace {

PCRE2_SPTR pcre_bytes(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(
      text.empty() ? "" : text.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

}  // namespace

Pcre::Pcre(const std::string& pattern) : match_(pcre2_match_data_create(2, nullptr), pcre2_match_data_free) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(pcre2_compile(pcre_bytes(pattern), pattern.size(),
                            PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY |
                                PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF,
                            &error, &offset, nullptr),
              pcre2_code_free);
}

const std::size_t* Pcre::search(std::string_view subject, std::size_t from) const {
  if (!valid()) return nullptr;
  PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(match_.get());
  offsets[2] = PCRE2_UNSET;
  return pcre2_match(code_.get(), pcre_bytes(subject), subject.size(), from, 0, match_.get(), nullptr) >= 0
             ? offsets
             : nullptr;
}

}  // namespace guardfuzz
