#include "conformance/import/mask.h"

#include "base/instant.h"
#include "wire/record_id.h"

/* 2000-01-01, where masked dates begin. */
#define FIRST_DAY_MS DAYS(10957)

enum { MOST_DEGREES = 90 };

enum mask_form { FORM_API, FORM_UUID, FORM_RECORD_ID, FORM_NAME, FORM_COUNT };

static const char *const form_patterns[FORM_COUNT] = {
    [FORM_API] = "^com/salesforce/api/[a-z]+/[0-9.]+$",
    [FORM_UUID] = "^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$",
    [FORM_RECORD_ID] = "^([[:alnum:]]{15}([A-Z0-5]{3})?|[[:alnum:]]{3}\\*)$",
    [FORM_NAME] = "^[[:alpha:]]\\w*(\\.\\w+)?$",
};

static const struct {
    const char *key;
    enum mask_form form;
} header_forms[] = {
    {"transactionKey", FORM_UUID},  {"eventId", FORM_UUID},      {"recordIds", FORM_RECORD_ID},
    {"commitUser", FORM_RECORD_ID}, {"changeType", FORM_NAME},   {"type", FORM_NAME},
    {"changedFields", FORM_NAME},   {"nulledFields", FORM_NAME}, {"diffFields", FORM_NAME},
};

struct mask {
    GHashTable *numbers;      /* a value as JSON -> its number, from 1 */
    json_t *first_checkboxes; /* by field */
    GRegex *harmless[FORM_COUNT];
};

struct mask *mask_new(void)
{
    struct mask *mask = g_new(struct mask, 1);
    mask->numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    mask->first_checkboxes = json_object();
    for (size_t i = 0; i < FORM_COUNT; i++)
        mask->harmless[i] = g_regex_new(form_patterns[i], G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    return mask;
}

void mask_free(struct mask *mask)
{
    g_hash_table_unref(mask->numbers);
    json_decref(mask->first_checkboxes);
    for (size_t i = 0; i < FORM_COUNT; i++)
        g_regex_unref(mask->harmless[i]);
    g_free(mask);
}

static unsigned number_of(struct mask *mask, const json_t *value)
{
    char *key = jw_dump(value);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(mask->numbers, key));
    if (number == 0)
        number = g_hash_table_size(mask->numbers) + 1;
    g_hash_table_insert(mask->numbers, key, GUINT_TO_POINTER(number));
    return number;
}

json_t *mask_make(enum field_type type, unsigned number)
{
    char text[INSTANT_SIZE];
    switch (type) {
    case FIELD_NUMBER:
    case FIELD_INTEGER:
    case FIELD_CURRENCY:
    case FIELD_PERCENT:
        return json_integer(number);
    case FIELD_GEOLOCATION:
        return json_real((double)MOST_DEGREES * number / (number + MOST_DEGREES));
    case FIELD_DATE:
        return json_stringn(instant_format(FIRST_DAY_MS + DAYS(number), text), INSTANT_DATE_LENGTH);
    case FIELD_DATE_TIME:
        return json_string(instant_format(FIRST_DAY_MS + MINUTES(number), text));
    case FIELD_TIME:
        return json_string(instant_format(SECONDS(number), text) + INSTANT_DATE_LENGTH + 1);
    case FIELD_EMAIL:
        return json_sprintf("mail%u@example.com", number);
    case FIELD_PHONE:
        return json_sprintf("+1-555-%04u", number);
    case FIELD_URL:
        return json_sprintf("https://example.com/%u", number);
    default:
        return json_sprintf("text%u", number);
    }
}

static bool is_record_id(const json_t *value)
{
    char id[RECORD_ID_SIZE];
    return json_is_string(value) && record_id_parse(id, json_string_value(value));
}

static json_t *mask_checkbox(struct mask *mask, const char *field, json_t *value)
{
    if (!json_object_get(mask->first_checkboxes, field))
        json_object_set(mask->first_checkboxes, field, value);
    return json_boolean(!json_equal(value, json_object_get(mask->first_checkboxes, field)));
}

json_t *mask_value(struct mask *mask, enum field_type type, const char *field, json_t *value)
{
    bool empty = json_is_null(value) || (json_is_string(value) && json_string_length(value) == 0);
    bool holds_ids = type == FIELD_ID || type == FIELD_LOOKUP;
    if (empty || (holds_ids && is_record_id(value)))
        return json_incref(value);
    return type == FIELD_CHECKBOX ? mask_checkbox(mask, field, value)
                                  : mask_make(type, number_of(mask, value));
}

/* The API and its version are Salesforce's words. What follows them is the client's own. */
static json_t *mask_origin(struct mask *mask, json_t *value)
{
    const char *text = json_string_value(value), *client = text + strcspn(text, ";");
    g_autofree char *api = g_strndup(text, (size_t)(client - text));
    if (!g_regex_match(mask->harmless[FORM_API], api, 0, NULL))
        return mask_value(mask, FIELD_TEXT, NULL, value);
    if (!*client || strcmp(client, ";client=SfdcInternalAPI/") == 0)
        return json_incref(value);
    g_autoptr(json_t) name = json_string(client);
    return json_sprintf("%s;client=text%u", api, number_of(mask, name));
}

json_t *mask_header(struct mask *mask, const char *key, json_t *value)
{
    if (json_is_array(value)) {
        json_t *list = json_array();
        for (size_t i = 0; i < json_array_size(value); i++)
            json_array_append_new(list, mask_header(mask, key, json_array_get(value, i)));
        return list;
    }
    if (!json_is_string(value))
        return json_incref(value);
    if (strcmp(key, "changeOrigin") == 0)
        return mask_origin(mask, value);
    for (size_t i = 0; i < G_N_ELEMENTS(header_forms); i++)
        if (strcmp(key, header_forms[i].key) == 0 &&
            g_regex_match(mask->harmless[header_forms[i].form], json_string_value(value), 0, NULL))
            return json_incref(value);
    return mask_value(mask, FIELD_TEXT, NULL, value);
}
