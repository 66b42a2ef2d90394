// Tokens and content digests.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace millrace {

// 128 unguessable bits, as 32 lower-case hex digits.
std::string RandomToken();

// Compares in a time that does not show where the two differ.
bool TokensMatch(std::string_view a, std::string_view b);

// As 64 lower-case hex digits.
std::string Sha256(std::string_view bytes);

// The same, of bytes that come in pieces.
class Sha256Stream {
 public:
  Sha256Stream();

  void Add(std::string_view bytes);
  // Call it once.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

// Whether Sha256 could have returned `text`, which is then safe as a file's name.
bool IsDigest(std::string_view text);

}  // namespace millrace
