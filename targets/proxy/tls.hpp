#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "oracle/text.hpp"

namespace guardfuzz {

using TlsContext = std::shared_ptr<SSL_CTX>;

// Signs server certificates. Safe to share between threads. Failures throw Error.
class CertificateAuthority {
 public:
  // A new, throw-away authority. Its key is RSA, the one kind that every TLS library can sign with.
  CertificateAuthority();
  CertificateAuthority(const std::string& certificate_pem, const std::string& key_pem);

  [[nodiscard]] std::string certificate_pem() const;
  [[nodiscard]] std::string key_pem() const;

  // For a server that answers to these names and unbracketed addresses.
  [[nodiscard]] TlsContext server_context(const Strings& hosts) const;

 private:
  std::shared_ptr<EVP_PKEY> key_;
  std::shared_ptr<X509> certificate_;
};

// A client that checks servers against the system's roots (or SSL_CERT_FILE), and one that checks nothing.
TlsContext verifying_client_context();
TlsContext trusting_client_context();

// A session for the caller to free. A client names the `host` that it expects; a server passes none.
SSL* new_tls_session(const TlsContext& context, const std::string& host);

}  // namespace guardfuzz
