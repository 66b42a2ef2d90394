// Ownership of OpenSSL's objects.
#pragma once

#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <memory>
#include <string_view>

namespace millrace::openssl {

struct Free {
  void operator()(BIO* bio) const { BIO_free(bio); }
  void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
  void operator()(SSL* session) const { SSL_free(session); }
  void operator()(SSL_CTX* context) const { SSL_CTX_free(context); }
  void operator()(X509* certificate) const { X509_free(certificate); }
  void operator()(X509_EXTENSION* extension) const { X509_EXTENSION_free(extension); }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

// Null if `pem` holds no certificate.
inline Owned<X509> ParseCertificate(std::string_view pem) {
  const Owned<BIO> source(BIO_new_mem_buf(pem.data(), pem.size()));
  return Owned<X509>(PEM_read_bio_X509(source.get(), nullptr, nullptr, nullptr));
}

}  // namespace millrace::openssl
