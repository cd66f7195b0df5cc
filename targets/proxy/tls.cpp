#include "targets/proxy/tls.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "oracle/error.hpp"

namespace guardfuzz {
namespace tls_detail {
namespace {

using Key = std::shared_ptr<EVP_PKEY>;
using Certificate = std::shared_ptr<X509>;

constexpr long seconds_per_day = 24L * 60 * 60;

void require(bool succeeded, std::string_view action) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  throw Error("cannot {}: {}", action, reason != nullptr ? reason : "OpenSSL gave no reason");
}

template <typename Object, typename Free>
std::shared_ptr<Object> owned(Object* object, Free free, std::string_view action) {
  require(object != nullptr, action);
  return {object, free};
}

std::shared_ptr<BIO> reader_of(const std::string& text) {
  return owned(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free, "read PEM text");
}

template <typename Write>
std::string written(Write write) {
  const auto memory = owned(BIO_new(BIO_s_mem()), BIO_free, "write PEM text");
  require(write(memory.get()) == 1, "write PEM text");
  char* data = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

bool is_address(const std::string& host) {
  ASN1_OCTET_STRING* address = a2i_IPADDRESS(host.c_str());
  ASN1_OCTET_STRING_free(address);
  return address != nullptr;
}

using Extensions = std::vector<std::pair<int, std::string>>;

// Self-signed if there is no issuer.
Certificate issue(const std::string& subject, const Key& key, const Extensions& extensions, X509* issuer,
                  const Key& issuer_key) {
  Certificate certificate = owned(X509_new(), X509_free, "make a certificate");
  X509* made = certificate.get();
  if (issuer == nullptr) issuer = made;
  std::uint64_t serial = 0;
  require(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1, "pick a serial number");
  X509_set_version(made, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), serial | 1U);
  X509_gmtime_adj(X509_getm_notBefore(made), -seconds_per_day);
  X509_gmtime_adj(X509_getm_notAfter(made), 365 * seconds_per_day);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(subject.c_str()), -1, -1, 0);
  X509_set_issuer_name(made, X509_get_subject_name(issuer));
  X509_set_pubkey(made, key.get());
  X509V3_CTX context;
  X509V3_set_ctx(&context, issuer, made, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const auto extension = owned(X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()),
                                 X509_EXTENSION_free, "make a certificate extension");
    X509_add_ext(made, extension.get(), -1);
  }
  require(X509_sign(made, issuer_key.get(), EVP_sha256()) > 0, "sign a certificate");
  return certificate;
}

TlsContext new_context(const SSL_METHOD* method) {
  return owned(SSL_CTX_new(method), SSL_CTX_free, "set up TLS");
}

}  // namespace
}  // namespace tls_detail

CertificateAuthority::CertificateAuthority()
    : key_(tls_detail::owned(EVP_RSA_gen(2048), EVP_PKEY_free, "make a key")),
      certificate_(tls_detail::issue("guardfuzz throw-away CA", key_,
                                     {{NID_basic_constraints, "critical,CA:TRUE"},
                                      {NID_key_usage, "critical,keyCertSign,cRLSign"},
                                      {NID_subject_key_identifier, "hash"}},
                                     nullptr, key_)) {}

CertificateAuthority::CertificateAuthority(const std::string& certificate_pem, const std::string& key_pem) {
  using namespace tls_detail;
  const auto no_password = [](char*, int, int, void*) { return -1; };
  key_ = owned(PEM_read_bio_PrivateKey(reader_of(key_pem).get(), nullptr, no_password, nullptr),
               EVP_PKEY_free, "read the CA's key");
  certificate_ = owned(PEM_read_bio_X509(reader_of(certificate_pem).get(), nullptr, no_password, nullptr),
                       X509_free, "read the CA's certificate");
  require(X509_check_private_key(certificate_.get(), key_.get()) == 1, "pair the CA's key and certificate");
}

std::string CertificateAuthority::certificate_pem() const {
  return tls_detail::written([&](BIO* out) { return PEM_write_bio_X509(out, certificate_.get()); });
}

std::string CertificateAuthority::key_pem() const {
  return tls_detail::written([&](BIO* out) {
    return PEM_write_bio_PrivateKey(out, key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

TlsContext CertificateAuthority::server_context(const Strings& hosts) const {
  using namespace tls_detail;
  Strings names;
  for (const std::string& host : hosts) names.push_back((is_address(host) ? "IP:" : "DNS:") + host);
  const Key key = owned(EVP_EC_gen("P-256"), EVP_PKEY_free, "make a key");
  const Certificate certificate = issue("guardfuzz server", key,
                                        {{NID_subject_alt_name, join(names, ",")},
                                         {NID_ext_key_usage, "serverAuth"},
                                         {NID_authority_key_identifier, "keyid,issuer"}},
                                        certificate_.get(), key_);
  TlsContext context = new_context(TLS_server_method());
  require(SSL_CTX_use_certificate(context.get(), certificate.get()) == 1 &&
              SSL_CTX_use_PrivateKey(context.get(), key.get()) == 1,
          "use a certificate");
  return context;
}

TlsContext trusting_client_context() { return tls_detail::new_context(TLS_client_method()); }

TlsContext verifying_client_context() {
  TlsContext context = trusting_client_context();
  tls_detail::require(SSL_CTX_set_default_verify_paths(context.get()) == 1, "load the trusted roots");
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  return context;
}

SSL* new_tls_session(const TlsContext& context, const std::string& host) {
  std::unique_ptr<SSL, decltype(&SSL_free)> session(SSL_new(context.get()), SSL_free);
  tls_detail::require(session != nullptr, "start a TLS session");
  if (!host.empty()) {
    tls_detail::require(SSL_set1_host(session.get(), host.c_str()) == 1, "name the TLS server");
    if (!tls_detail::is_address(host)) SSL_set_tlsext_host_name(session.get(), host.c_str());
  }
  return session.release();
}

}  // namespace guardfuzz
