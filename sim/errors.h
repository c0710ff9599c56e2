/* Salesforce's errors, as data. A simulated error travels as a GError of domain SF_ERROR whose code names a
 * row of errors.def and whose message is the text for the wire, so a status and its code cannot drift apart.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum sf_code {
    SF_OK,
#define REST(id, ...) SF_##id,
#define PAGE REST
#define OAUTH REST
#define BAYEUX REST
#define GRPC REST
#include "sim/errors.def"
#undef REST
#undef PAGE
#undef OAUTH
#undef BAYEUX
#undef GRPC
    SF_CODE_COUNT
};

enum sf_family { SF_FAMILY_REST, SF_FAMILY_PAGE, SF_FAMILY_OAUTH, SF_FAMILY_BAYEUX, SF_FAMILY_GRPC };

struct sf_row {
    const char *name; /* as a scenario writes it */
    enum sf_family family;
    int status;       /* HTTP's, or gRPC's in that family; a Bayeux error's is in its text */
    const char *code; /* `errorCode`, OAuth's `error`, or the whole `error-code` trailer */
    const char *text;
    const char *advice; /* Bayeux's `advice.reconnect`, or NULL */
    bool lists_fields;  /* the REST body has `fields` even when it is empty */
};

#define SF_JSON_TYPE "application/json;charset=UTF-8"
#define SF_XML_TYPE "text/xml;charset=UTF-8"

#define SF_ERROR sf_error_quark()
GQuark sf_error_quark(void);

const struct sf_row *sf_row(enum sf_code code);

/* Finds a row by its name, its whole code or its whole Bayeux error string. SF_OK if there is none. */
enum sf_code sf_code_named(const char *name);

/* The row that means the same in another family, such as a dead session's; `code` itself if there is none. */
enum sf_code sf_translate(enum sf_code code, enum sf_family family);

/* Set `error` to the row with its usual text, or with the text given. Both return false. */
bool sf_refuse(GError **error, enum sf_code code);
bool sf_fail(GError **error, enum sf_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same with `subject` inside the first empty braces of the usual text, if it has any. */
bool sf_fail_about(GError **error, enum sf_code code, const char *subject);

/* Names a field that the error just set is about. Copies `field`. */
void sf_blame(GError **error, const char *field);

/* The first field that an error blames, or "". */
const char *sf_blamed(const GError *error);

/* All of them, or NULL. Borrowed. */
const GPtrArray *sf_blamed_fields(const GError *error);

/* Whether it is an error that one record can have while the others of its request are saved. */
bool sf_is_about_record(const GError *error);

/* Fails with NOT_SIMULATED, which is no error of Salesforce's. `what` ends "orgsim does not simulate". */
bool sf_not_simulated(GError **error, const char *what);

/* The feature that is not simulated to which a standard object belongs, or NULL. */
const char *sf_feature_of_object(const char *name);

/* The row of any error: one of another domain counts as UNKNOWN_EXCEPTION. */
const struct sf_row *sf_row_of(const GError *error);

/* Appends `{"statusCode","message","fields"}`, the form used inside collections and trees. */
void sf_write_record_error(GString *out, const GError *error);

/* Appends the whole HTTP body for a REST, OAuth or page error and returns its content type. */
const char *sf_write_body(GString *out, const GError *error);

/* The same for the SOAP API, whose status is always 500. */
const char *sf_write_soap_fault(GString *out, const GError *error);
