/* A certificate authority of our own, and the server certificate it signs. The authority is constrained to
 * localhost and the given host names, and its key is destroyed once it has signed, so trusting it opens
 * nothing else. Addresses are not constrained, because BoringSSL clients refuse a chain that does so. */
#pragma once

#include "base/fail.h"

#include <gnutls/gnutls.h>

struct tls_authority {
    char *ca_pem;
    char *certificate_pem; /* the server's, followed by the authority's */
    char *key_pem;         /* the server's */
    gnutls_certificate_credentials_t credentials;
};

/* The name under which the caller keeps `ca_pem` in the folder. */
#define TLS_CA_FILE "ca.pem"

/* `hostnames` (names or addresses) ends with NULL, and may be NULL. With a `folder`, the certificates are
 * kept there, private to the user, and reused while they are valid for the same names. New ones are valid
 * from yesterday for as long as browsers allow, or else `for_any_date`. A folder is refused if the files that
 * would be replaced are somebody else's. */
struct tls_authority *tls_authority_new(const char *const *hostnames, const char *folder, bool for_any_date,
                                        GError **error);
void tls_authority_free(struct tls_authority *authority);

/* The same for a certificate that somebody else has issued, from PEM files. `ca_pem` is then NULL. */
struct tls_authority *tls_authority_load(const char *certificate_file, const char *key_file, GError **error);

/* Fails unless the file has a PEM certificate. */
bool tls_check_ca_file(const char *ca_file, GError **error);

/* The file that $SSL_CERT_FILE names in place of the system's authorities, or NULL. */
const char *tls_system_ca_file(void);

/* The authorities that a client trusts, as PEM: those of `ca_file`, which may be NULL, and the system's.
 * A file that cannot be read adds none. The caller frees the text. */
char *tls_trusted_pem(const char *ca_file);

/* Writes the authority's certificate as a PKCS#12 trust store that Java reads. It holds no secret, so any
 * password opens it. */
#define TLS_TRUST_STORE_PASSWORD "changeit"
bool tls_save_trust_store(const struct tls_authority *authority, const char *path, GError **error);
