#include "base/tls.h"

#include "base/instant.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <gnutls/crypto.h>
#include <gnutls/x509-ext.h>
#include <gnutls/x509.h>
#include <string.h>

#define AUTHORITY_NAME "orgsim local authority"
#define SERVER_FILE "server.pem"
#define LIFETIME_S (DAYS(800) / 1000)
#define MARGIN_S (DAYS(30) / 1000)

enum { MAX_PEM_BYTES = 4 << 20 };

static char *take_datum(gnutls_datum_t datum)
{
    char *text = g_strndup((const char *)datum.data, datum.size);
    gnutls_free(datum.data);
    return text;
}

static gnutls_datum_t datum_of(const char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

/* P-256 takes a fraction of a millisecond to make, where RSA would delay every start. */
static gnutls_x509_crt_t certificate_new(const char *subject, bool for_any_date, gnutls_x509_privkey_t *key)
{
    gnutls_x509_crt_t certificate;
    unsigned char serial[16], key_id[64];
    size_t key_id_size = sizeof key_id;

    gnutls_x509_privkey_init(key);
    gnutls_x509_privkey_generate(*key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0);
    gnutls_rnd(GNUTLS_RND_NONCE, serial, sizeof serial);
    serial[0] = 0x40 | (serial[0] & 0x3F);

    gnutls_x509_crt_init(&certificate);
    gnutls_x509_crt_set_version(certificate, 3);
    gnutls_x509_crt_set_serial(certificate, serial, sizeof serial);
    gnutls_x509_crt_set_dn(certificate, subject, NULL);
    gnutls_x509_crt_set_key(certificate, *key);
    gnutls_x509_crt_set_activation_time(certificate, for_any_date ? 0 : time(NULL) - DAYS(1) / 1000);
    gnutls_x509_crt_set_expiration_time(certificate, for_any_date ? GNUTLS_X509_NO_WELL_DEFINED_EXPIRATION
                                                                  : time(NULL) + LIFETIME_S);
    gnutls_x509_crt_get_key_id(certificate, 0, key_id, &key_id_size);
    gnutls_x509_crt_set_subject_key_id(certificate, key_id, key_id_size);
    return certificate;
}

static void add_names(gnutls_x509_crt_t ca, gnutls_x509_crt_t server, const char *const *names)
{
    gnutls_x509_name_constraints_t constraints;
    gnutls_x509_name_constraints_init(&constraints);

    for (; *names; names++) {
        unsigned char address[16];
        unsigned size = inet_pton(AF_INET, *names, address)    ? 4
                        : inet_pton(AF_INET6, *names, address) ? 16
                                                               : 0;
        gnutls_datum_t name = datum_of(*names);
        if (size) {
            gnutls_x509_crt_set_subject_alt_name(server, GNUTLS_SAN_IPADDRESS, address, size,
                                                 GNUTLS_FSAN_APPEND);
        } else {
            gnutls_x509_crt_set_subject_alt_name(server, GNUTLS_SAN_DNSNAME, name.data, name.size,
                                                 GNUTLS_FSAN_APPEND);
            gnutls_x509_name_constraints_add_permitted(constraints, GNUTLS_SAN_DNSNAME, &name);
        }
    }
    gnutls_x509_crt_set_name_constraints(ca, constraints, true);
    gnutls_x509_name_constraints_deinit(constraints);
}

static char *sign(gnutls_x509_crt_t certificate, gnutls_x509_crt_t ca, gnutls_x509_privkey_t ca_key)
{
    gnutls_datum_t pem = {0};
    if (gnutls_x509_crt_sign2(certificate, ca, ca_key, GNUTLS_DIG_SHA256, 0) == GNUTLS_E_SUCCESS)
        gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &pem);
    return take_datum(pem);
}

static void generate(struct tls_authority *authority, const char *const *names, bool for_any_date)
{
    gnutls_x509_privkey_t ca_key, server_key;
    gnutls_x509_crt_t ca = certificate_new("O=orgsim,CN=" AUTHORITY_NAME, for_any_date, &ca_key);
    gnutls_x509_crt_t server = certificate_new("O=orgsim,CN=localhost", for_any_date, &server_key);
    gnutls_datum_t key_pem = {0};

    gnutls_x509_crt_set_basic_constraints(ca, true, 0);
    gnutls_x509_crt_set_key_usage(ca, GNUTLS_KEY_KEY_CERT_SIGN);
    gnutls_x509_crt_set_basic_constraints(server, false, -1);
    gnutls_x509_crt_set_key_usage(server, GNUTLS_KEY_DIGITAL_SIGNATURE);
    gnutls_x509_crt_set_key_purpose_oid(server, GNUTLS_KP_TLS_WWW_SERVER, false);
    add_names(ca, server, names);

    /* Every org's authority has the same name, so a client that trusts two tells them apart by this. */
    unsigned char key_id[64];
    size_t key_id_size = sizeof key_id;
    gnutls_x509_crt_get_subject_key_id(ca, key_id, &key_id_size, NULL);
    gnutls_x509_crt_set_authority_key_id(server, key_id, key_id_size);

    authority->ca_pem = sign(ca, ca, ca_key);
    g_autofree char *server_pem = sign(server, ca, ca_key);
    authority->certificate_pem = g_strconcat(server_pem ? server_pem : "", authority->ca_pem, NULL);
    gnutls_x509_privkey_export2_pkcs8(server_key, GNUTLS_X509_FMT_PEM, NULL, GNUTLS_PKCS_PLAIN, &key_pem);
    authority->key_pem = take_datum(key_pem);

    gnutls_x509_crt_deinit(server);
    gnutls_x509_crt_deinit(ca);
    gnutls_x509_privkey_deinit(server_key);
    gnutls_x509_privkey_deinit(ca_key);
}

static bool still_serves(const char *certificate_pem, const char *const *names)
{
    gnutls_x509_crt_t certificate;
    gnutls_datum_t pem = datum_of(certificate_pem);

    gnutls_x509_crt_init(&certificate);
    bool serves = gnutls_x509_crt_import(certificate, &pem, GNUTLS_X509_FMT_PEM) == GNUTLS_E_SUCCESS &&
                  gnutls_x509_crt_get_expiration_time(certificate) > time(NULL) + MARGIN_S;
    for (; serves && *names; names++)
        serves = gnutls_x509_crt_check_hostname(certificate, *names);
    gnutls_x509_crt_deinit(certificate);
    return serves;
}

static bool is_issued_by_us(const char *certificate_pem)
{
    gnutls_x509_crt_t certificate;
    gnutls_datum_t pem = datum_of(certificate_pem);
    char issuer[sizeof AUTHORITY_NAME] = "";
    size_t size = sizeof issuer;

    gnutls_x509_crt_init(&certificate);
    if (gnutls_x509_crt_import(certificate, &pem, GNUTLS_X509_FMT_PEM) == GNUTLS_E_SUCCESS)
        gnutls_x509_crt_get_issuer_dn_by_oid(certificate, GNUTLS_OID_X520_COMMON_NAME, 0, 0, issuer, &size);
    gnutls_x509_crt_deinit(certificate);
    return g_str_equal(issuer, AUTHORITY_NAME);
}

/* Both names are common ones, and somebody's only copy of a key may go by them. */
static bool may_write_to(const char *folder, GError **error)
{
    static const char *const names[] = {SERVER_FILE, TLS_CA_FILE};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        GStatBuf file;
        if (g_stat(path, &file) != 0 || file.st_size == 0)
            continue;
        g_autofree char *kept = NULL;
        bool is_read = file.st_size <= MAX_PEM_BYTES && g_file_get_contents(path, &kept, NULL, NULL);
        if (!is_read || !is_issued_by_us(kept))
            return fail(error, FAIL_INPUT,
                        "%s: this is not a certificate that orgsim made, so it was left as it is; "
                        "move it, or use another folder",
                        path);
    }
    return true;
}

/* One file holds the server's certificate, the authority's and the key, so that two processes that start
 * together cannot mix theirs. */
static bool load(struct tls_authority *authority, const char *path, const char *const *names)
{
    g_autofree char *kept = NULL;
    if (!g_file_get_contents(path, &kept, NULL, NULL))
        return false;
    const char *ca = g_strrstr(kept, "-----BEGIN CERTIFICATE"), *key = strstr(kept, "-----BEGIN PRIVATE KEY");
    if (!ca || !key || key < ca || !still_serves(kept, names))
        return false;
    authority->certificate_pem = g_strndup(kept, (size_t)(key - kept));
    authority->ca_pem = g_strndup(ca, (size_t)(key - ca));
    authority->key_pem = g_strdup(key);
    return true;
}

static bool save(const struct tls_authority *authority, const char *folder, const char *path, GError **error)
{
    g_autofree char *text = g_strconcat(authority->certificate_pem, authority->key_pem, NULL);
    g_autoptr(GError) cause = NULL;

    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail(error, FAIL_HARNESS, "cannot make the folder %s: %s", folder, g_strerror(errno));
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &cause) ||
           fail(error, FAIL_HARNESS, "cannot keep the certificates: %s", cause->message);
}

static bool make_credentials(struct tls_authority *authority, GError **error)
{
    gnutls_datum_t certificate = datum_of(authority->certificate_pem), key = datum_of(authority->key_pem);
    gnutls_certificate_allocate_credentials(&authority->credentials);
    gnutls_certificate_set_flags(authority->credentials, GNUTLS_CERTIFICATE_SKIP_KEY_CERT_MATCH);
    int status =
        gnutls_certificate_set_x509_key_mem(authority->credentials, &certificate, &key, GNUTLS_X509_FMT_PEM);
    return status >= 0 ||
           fail(error, FAIL_HARNESS, "cannot use the certificates: %s", gnutls_strerror(status));
}

struct tls_authority *tls_authority_new(const char *const *hostnames, const char *folder, bool for_any_date,
                                        GError **error)
{
    if (folder && !may_write_to(folder, error))
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "localhost", "127.0.0.1", "::1", NULL);
    if (hostnames)
        g_strv_builder_addv(builder, (const char **)hostnames);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *path = folder ? g_build_filename(folder, SERVER_FILE, NULL) : NULL;
    struct tls_authority *authority = g_new0(struct tls_authority, 1);

    bool loaded = path && load(authority, path, (const char *const *)names);
    if (!loaded)
        generate(authority, (const char *const *)names, for_any_date);
    if (!authority->key_pem)
        fail(error, FAIL_HARNESS, "cannot make a TLS key");
    else if (make_credentials(authority, error) && (loaded || !path || save(authority, folder, path, error)))
        return authority;
    tls_authority_free(authority);
    return NULL;
}

void tls_authority_free(struct tls_authority *authority)
{
    if (!authority)
        return;
    if (authority->credentials)
        gnutls_certificate_free_credentials(authority->credentials);
    g_free(authority->ca_pem);
    g_free(authority->certificate_pem);
    g_free(authority->key_pem);
    g_free(authority);
}

struct tls_authority *tls_authority_load(const char *certificate_file, const char *key_file, GError **error)
{
    struct tls_authority *authority = g_new0(struct tls_authority, 1);
    authority->certificate_pem = text_load(certificate_file, MAX_PEM_BYTES, NULL, error);
    authority->key_pem = authority->certificate_pem ? text_load(key_file, MAX_PEM_BYTES, NULL, error) : NULL;
    if (authority->key_pem) {
        gnutls_datum_t certificate = datum_of(authority->certificate_pem), key = datum_of(authority->key_pem);
        gnutls_certificate_allocate_credentials(&authority->credentials);
        int status = gnutls_certificate_set_x509_key_mem(authority->credentials, &certificate, &key,
                                                         GNUTLS_X509_FMT_PEM);
        if (status >= 0)
            return authority;
        fail(error, FAIL_INPUT, "%s and %s must be a PEM certificate and its key, without a passphrase: %s",
             certificate_file, key_file, gnutls_strerror(status));
    }
    tls_authority_free(authority);
    return NULL;
}

bool tls_check_ca_file(const char *ca_file, GError **error)
{
    g_autofree char *text = text_load(ca_file, MAX_PEM_BYTES, NULL, error);
    return text && (strstr(text, "-----BEGIN CERTIFICATE-----") ||
                    fail(error, FAIL_INPUT, "%s: there is no PEM certificate in it", ca_file));
}

const char *tls_system_ca_file(void)
{
    const char *named = g_getenv("SSL_CERT_FILE");
    return named && *named ? named : NULL;
}

/* Reading the system's store takes longer than a handshake, so it is done once. */
static void *export_system_store(void *unused)
{
    GString *pem = g_string_new(NULL);
    gnutls_x509_trust_list_t list;
    gnutls_x509_trust_list_iter_t iterator = NULL;
    gnutls_x509_crt_t certificate;
    gnutls_x509_trust_list_init(&list, 0);
    gnutls_x509_trust_list_add_system_trust(list, 0, 0);
    while (gnutls_x509_trust_list_iter_get_ca(list, &iterator, &certificate) == GNUTLS_E_SUCCESS) {
        gnutls_datum_t one = {0};
        gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &one);
        g_string_append_len(pem, (const char *)one.data, one.size);
        gnutls_free(one.data);
        gnutls_x509_crt_deinit(certificate);
    }
    gnutls_x509_trust_list_deinit(list, true);
    return g_string_free(pem, false);
}

char *tls_trusted_pem(const char *ca_file)
{
    static GOnce store = G_ONCE_INIT;
    const char *files[] = {ca_file, tls_system_ca_file()};
    GString *pem = g_string_new(tls_system_ca_file() ? "" : g_once(&store, export_system_store, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *text = files[i] ? text_load(files[i], MAX_PEM_BYTES, NULL, NULL) : NULL;
        if (text)
            g_string_append_printf(pem, "%s\n", text);
    }
    return g_string_free(pem, false);
}

#define BYTES(text) text, sizeof(text) - 1
#define OID_DATA "\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07\x01"
#define OID_CERTIFICATE_BAG "\x06\x0B\x2A\x86\x48\x86\xF7\x0D\x01\x0C\x0A\x01\x03"
#define OID_X509 "\x06\x0A\x2A\x86\x48\x86\xF7\x0D\x01\x09\x16\x01"
/* Java's "trusted key usage" attribute, with any usage. Without it Java ignores the certificate. */
#define TRUSTED_BY_JAVA                                                                                      \
    "\x31\x18\x30\x16\x06\x0C\x60\x86\x48\x01\x86\xF9\x66\xAD\xCA\x7B\x01\x01\x31\x06\x06\x04\x55\x1D\x25"   \
    "\x00"

/* GnuTLS cannot write that attribute, so the DER is wrapped here, from the certificate outwards. */
bool tls_save_trust_store(const struct tls_authority *authority, const char *path, GError **error)
{
    enum { OCTETS = 0x04, SEQUENCE = 0x30, EXPLICIT = 0xA0 };
    static const struct layer {
        unsigned char tag;
        const char *before;
        size_t before_length;
        const char *after;
        size_t after_length;
    } layers[] = {
        {OCTETS},
        {EXPLICIT},
        {SEQUENCE, BYTES(OID_X509)}, /* CertBag */
        {EXPLICIT},
        {SEQUENCE, BYTES(OID_CERTIFICATE_BAG), BYTES(TRUSTED_BY_JAVA)}, /* SafeBag */
        {SEQUENCE},
        {OCTETS},
        {EXPLICIT},
        {SEQUENCE, BYTES(OID_DATA)}, /* SafeContents */
        {SEQUENCE},
        {OCTETS},
        {EXPLICIT},
        {SEQUENCE, BYTES(OID_DATA)},       /* AuthenticatedSafe */
        {SEQUENCE, BYTES("\x02\x01\x03")}, /* PFX */
    };
    gnutls_datum_t pem = datum_of(authority->ca_pem), der = {0};

    gnutls_pem_base64_decode2(NULL, &pem, &der);
    g_autoptr(GString) store = g_string_new_len((const char *)der.data, der.size);
    gnutls_free(der.data);
    for (const struct layer *layer = layers; layer < layers + G_N_ELEMENTS(layers); layer++) {
        g_string_prepend_len(store, layer->before, (gssize)layer->before_length);
        g_string_append_len(store, layer->after, (gssize)layer->after_length);
        /* A certificate is longer than 255 bytes, so every length takes two. */
        unsigned char head[] = {layer->tag, 0x82, (unsigned char)(store->len >> 8),
                                (unsigned char)store->len};
        g_string_prepend_len(store, (const char *)head, sizeof head);
    }
    return text_save(path, store->str, store->len, error);
}
