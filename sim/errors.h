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
    int status;       /* HTTP's, or gRPC's in that family */
    const char *code; /* `errorCode`, OAuth's `error`, or the whole `error-code` trailer */
    const char *text;
    const char *advice; /* Bayeux's `advice.reconnect`, or NULL */
    bool lists_fields;  /* the REST body has `fields` even when it is empty */
};

#define SF_ERROR sf_error_quark()
GQuark sf_error_quark(void);

const struct sf_row *sf_row(enum sf_code code);

/* Returns SF_OK if no row has that name. */
enum sf_code sf_code_named(const char *name);

/* Set `error` to the row with its usual text, or with the text given. Both return false. */
bool sf_refuse(GError **error, enum sf_code code);
bool sf_fail(GError **error, enum sf_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Names a field that the error just set is about. Copies `field`. */
void sf_blame(GError **error, const char *field);

/* The row of any error: one of another domain counts as UNKNOWN_EXCEPTION. */
const struct sf_row *sf_row_of(const GError *error);

/* Appends `{"message","errorCode","fields"}`, an element of a REST error body. */
void sf_write_error(GString *out, const GError *error);

/* Appends `{"statusCode","message","fields"}`, the form used inside collections and trees. */
void sf_write_record_error(GString *out, const GError *error);

/* Appends the whole HTTP body for a REST, OAuth or page error and returns its content type. */
const char *sf_write_body(GString *out, const GError *error);
