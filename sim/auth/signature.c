/* A certificate stands only for its key: its dates and issuer are not looked at. */
#include "sim/auth/signature.h"

#include <gnutls/abstract.h>
#include <string.h>

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(gnutls_pubkey_t, gnutls_pubkey_deinit, NULL)

static bool import_key(gnutls_pubkey_t *key, const char *pem)
{
    gnutls_datum_t text = {(unsigned char *)pem, (unsigned)strlen(pem)};
    if (gnutls_pubkey_init(key) < 0)
        return false;
    if (strstr(pem, "CERTIFICATE-----"))
        return gnutls_pubkey_import_x509_raw(*key, &text, GNUTLS_X509_FMT_PEM, 0) >= 0;
    return gnutls_pubkey_import(*key, &text, GNUTLS_X509_FMT_PEM) >= 0;
}

bool signature_is_key(const char *pem)
{
    g_auto(gnutls_pubkey_t) key = NULL;
    return import_key(&key, pem);
}

bool signature_holds(const char *pem, const char *text, size_t length, GBytes *signature)
{
    gnutls_datum_t message = {(unsigned char *)text, (unsigned)length};
    gnutls_datum_t proof = {(unsigned char *)g_bytes_get_data(signature, NULL),
                            (unsigned)g_bytes_get_size(signature)};
    g_auto(gnutls_pubkey_t) key = NULL;
    return import_key(&key, pem) &&
           gnutls_pubkey_verify_data2(key, GNUTLS_SIGN_RSA_SHA256, 0, &message, &proof) >= 0;
}
