#include "conformance/import/mask.h"

#include "base/instant.h"

/* 2000-01-01, where masked dates begin. */
#define FIRST_DAY_MS DAYS(10957)

enum { MOST_DEGREES = 90 };

struct mask {
    GHashTable *numbers; /* a value as JSON -> its number, from 1 */
};

struct mask *mask_new(void)
{
    struct mask *mask = g_new(struct mask, 1);
    mask->numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return mask;
}

void mask_free(struct mask *mask)
{
    g_hash_table_unref(mask->numbers);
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

json_t *mask_value(struct mask *mask, enum field_type type, json_t *value)
{
    bool empty = json_is_null(value) || (json_is_string(value) && json_string_length(value) == 0);
    if (empty || type == FIELD_CHECKBOX || type == FIELD_ID || type == FIELD_LOOKUP)
        return json_incref(value);
    return mask_make(type, number_of(mask, value));
}
