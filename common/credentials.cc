#include "common/credentials.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include "common/crypto.h"
#include "common/file.h"
#include "common/openssl.h"

namespace millrace {
namespace {

using openssl::Owned;

constexpr char kTokenLabel[] = "view-token:";

bool AddExtension(X509* certificate, int id, const std::string& value) {
  const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, nullptr, id, value.c_str()));
  return extension && X509_add_ext(certificate, extension.get(), -1);
}

// It is valid at any date, so neither age nor a wrong clock can stop a cluster.
bool SelfSign(X509* certificate, EVP_PKEY* key) {
  X509_NAME* name = X509_get_subject_name(certificate);
  return X509_set_version(certificate, X509_VERSION_3) &&
         ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
         ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), "19700101000000Z") &&
         ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "99991231235959Z") &&
         X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                    reinterpret_cast<const uint8_t*>(kCertificateName), -1, -1,
                                    0) &&
         X509_set_issuer_name(certificate, name) && X509_set_pubkey(certificate, key) &&
         AddExtension(certificate, NID_basic_constraints, "critical,CA:TRUE") &&
         AddExtension(certificate, NID_subject_alt_name, fmt::format("DNS:{}", kCertificateName)) &&
         X509_sign(certificate, key, EVP_sha256());
}

// The PEM block of that label, or nothing.
std::string FindBlock(std::string_view text, std::string_view label) {
  const std::string last_line = fmt::format("-----END {}-----", label);
  const size_t begin = text.find(fmt::format("-----BEGIN {}-----", label));
  const size_t end = text.find(last_line, begin);
  if (end == std::string_view::npos) return "";
  return fmt::format("{}{}\n", text.substr(begin, end - begin), last_line);
}

std::string FindToken(std::string_view text) {
  const size_t label = text.find(kTokenLabel);
  const size_t begin = text.find_first_not_of(' ', text.find(' ', label));
  if (begin == std::string_view::npos) return "";
  return std::string(text.substr(begin, text.find_first_of(" \r\n", begin) - begin));
}

Credentials Parse(std::string_view text) {
  return {FindBlock(text, "CERTIFICATE"), FindBlock(text, "PRIVATE KEY"), FindToken(text)};
}

bool IsWhole(const Credentials& credentials) {
  const Owned<X509> certificate = openssl::ParseCertificate(credentials.certificate);
  const std::string& pem = credentials.private_key;
  const Owned<BIO> source(BIO_new_mem_buf(pem.data(), pem.size()));
  const Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(source.get(), nullptr, nullptr, nullptr));
  return certificate && key && X509_check_private_key(certificate.get(), key.get()) &&
         !credentials.view_token.empty();
}

}  // namespace

absl::StatusOr<Credentials> GenerateCredentials() {
  const Owned<EVP_PKEY> key(EVP_EC_gen("P-256"));
  const Owned<X509> certificate(X509_new());
  const Owned<BIO> pem(BIO_new(BIO_s_mem()));
  if (!key || !SelfSign(certificate.get(), key.get()) ||
      !PEM_write_bio_X509(pem.get(), certificate.get()) ||
      !PEM_write_bio_PrivateKey(pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr)) {
    return Unavailable("cannot make a certificate: {}", ERR_error_string(ERR_get_error(), nullptr));
  }
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(pem.get(), &text);
  Credentials credentials = Parse({text, size});
  credentials.view_token = RandomToken();
  return credentials;
}

absl::StatusOr<Credentials> ReadCredentials(const std::string& path) {
  constexpr char kAdvice[] =
      "copy the file `credentials` from the master's state folder, and name it with --credentials";
  const absl::StatusOr<std::string> text = ReadFile(path);
  if (!text.ok()) {
    return absl::Status(text.status().code(),
                        fmt::format("{}; {}", Message(text.status()), kAdvice));
  }
  Credentials credentials = Parse(*text);
  if (!IsWhole(credentials)) {
    return Invalid("{} is not a whole credentials file; {}", path, kAdvice);
  }
  return credentials;
}

absl::StatusOr<Credentials> ReadOrCreateCredentials(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return ReadCredentials(path);
  ASSIGN_OR_RETURN(Credentials credentials, GenerateCredentials());
  const std::string text = fmt::format(
      "# Millrace credentials. Whoever has this file can run code on the cluster's workers.\n"
      "{} {}\n{}{}",
      kTokenLabel, credentials.view_token, credentials.certificate, credentials.private_key);
  RETURN_IF_ERROR(WriteFileAtomically(path, text, 0600));
  return credentials;
}

}  // namespace millrace
