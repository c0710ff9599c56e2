#include "conformance/checker/damage.h"

#include "base/instant.h"
#include "base/jw.h"

enum { INSTANT_SECONDS_LENGTH = 19, SHOWN_BEFORE = 12, SHOWN_CHARACTERS = 40, SHOWN_FIELDS = 5 };

/* The forms in which a value can arrive, from the strictest. */
enum value_form {
    FORM_JSON_STRING, /* a whole string in JSON, so nothing may be added or escaped again */
    FORM_TEXT,        /* part of any text, under whatever escaping */
    FORM_NUMBER,
    FORM_INSTANT_TEXT, /* the date and the time of day, however they are joined */
    FORM_EPOCH_MS,
    FORM_EPOCH_SECONDS,
    FORM_NONE,
};

static bool has_leaf(const struct arrival *arrival, const char *text)
{
    size_t index;
    json_t *leaf;
    json_array_foreach (arrival->leaves, index, leaf)
        if (g_str_equal(json_string_value(leaf), text))
            return true;
    return false;
}

static bool has_text(const struct arrival *arrival, const char *text)
{
    for (unsigned i = 0; i < arrival->plains->len; i++)
        if (strstr(arrival->plains->pdata[i], text))
            return true;
    return false;
}

static bool text_has_number(const char *text, double number)
{
    for (const char *at = text; (at = strpbrk(at, "0123456789"));) {
        const char *start = at > text && at[-1] == '-' ? at - 1 : at;
        char *end;
        bool equal = g_ascii_strtod(start, &end) == number;
        bool stands_alone = (start == text || !g_ascii_isalnum(start[-1])) && !g_ascii_isalnum(*end);
        if (equal && stands_alone)
            return true;
        at = end;
    }
    return false;
}

static bool has_number(const struct arrival *arrival, double number)
{
    for (unsigned i = 0; i < arrival->plains->len; i++)
        if (text_has_number(arrival->plains->pdata[i], number))
            return true;
    return false;
}

static bool has_instant_text(const struct arrival *arrival, const char *text)
{
    g_autofree char *joined = g_strndup(text, INSTANT_SECONDS_LENGTH);
    return has_text(arrival, joined) || has_text(arrival, g_strdelimit(joined, "T", ' '));
}

static bool has_value(const struct arrival *arrival, const json_t *value, enum value_form form)
{
    const char *text = json_string_value(value);
    int64_t ms = 0;
    bool is_instant = text && (instant_parse(text, &ms) || instant_parse_date(text, &ms));
    switch (form) {
    case FORM_JSON_STRING:
        return text && !is_instant && has_leaf(arrival, text);
    case FORM_TEXT:
        return text && !is_instant && has_text(arrival, text);
    case FORM_NUMBER:
        return json_is_number(value) && has_number(arrival, json_number_value(value));
    case FORM_INSTANT_TEXT:
        return is_instant && has_instant_text(arrival, text);
    case FORM_EPOCH_MS:
        return is_instant && has_number(arrival, (double)ms);
    case FORM_EPOCH_SECONDS:
        return is_instant && has_number(arrival, (double)ms / 1000);
    default:
        return false;
    }
}

static enum value_form learn_form(const struct arrival *plain, const char *path)
{
    enum value_form form = 0;
    while (form < FORM_NONE && !has_value(plain, json_object_get(plain->fields, path), form))
        form++;
    return form;
}

/* A checkbox has no value of its own to look for, so its name has to do. */
bool damage_is_handed_on(const struct arrival *plain, const char *path)
{
    if (json_is_boolean(json_object_get(plain->fields, path)))
        return strcasestr(plain->text->str, path) != NULL;
    return learn_form(plain, path) != FORM_NONE;
}

/* A diff may be handed on as it is, or as the text that it stands for, whose SHA-256 follows its "+++". */
static bool has_applied_diff(const struct arrival *hard, const char *diff, enum value_form form)
{
    size_t index;
    json_t *leaf;
    json_array_foreach (hard->leaves, index, leaf) {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, json_string_value(leaf), -1);
        if (strstr(diff, hash))
            return true;
    }
    g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line == '+' && !g_str_has_prefix(*line, "+++") && !has_text(hard, *line + 1))
            return false;
    return form != FORM_JSON_STRING;
}

static bool is_whole(const struct arrival *plain, const struct arrival *hard, const char *path)
{
    const json_t *value = json_object_get(hard->fields, path);
    enum value_form form = learn_form(plain, path);
    if (form == FORM_NONE || json_is_null(value) || has_value(hard, value, form))
        return true;
    return arrival_has_diff(hard, path) && has_applied_diff(hard, json_string_value(value), form);
}

static size_t common_bytes(const char *a, const char *b)
{
    size_t count = 0;
    while (a[count] && a[count] == b[count])
        count++;
    return count;
}

/* Appends a short piece of `text`, as a JSON string, that begins a little before character `at`. */
static void append_excerpt(GString *why, const char *text, long at)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    long length = g_utf8_strlen(valid, -1), from = CLAMP(at - SHOWN_BEFORE, 0, length);
    long to = MIN(from + SHOWN_CHARACTERS, length);
    g_autofree char *piece = g_utf8_substring(valid, from, to);
    g_autoptr(GString) quoted = g_string_new(NULL);
    jw_string(quoted, piece);
    g_string_append_printf(why, "%s%s%s", from > 0 ? "..." : "", quoted->str, to < length ? "..." : "");
}

/* The string that arrived with the longest beginning of `sent`, if one has more than a letter of it. */
static const char *nearest_leaf(const struct arrival *hard, const char *sent)
{
    const char *nearest = NULL;
    size_t most = 2, index;
    json_t *leaf;
    json_array_foreach (hard->leaves, index, leaf)
        if (common_bytes(sent, json_string_value(leaf)) > most) {
            nearest = json_string_value(leaf);
            most = common_bytes(sent, nearest);
        }
    return nearest;
}

static void tell_damage(const struct arrival *plain, const struct arrival *hard, const char *path,
                        GString *why)
{
    const json_t *value = json_object_get(hard->fields, path);
    const char *sent = json_string_value(value);
    const char *arrived = learn_form(plain, path) == FORM_JSON_STRING ? nearest_leaf(hard, sent) : NULL;
    long agreed = arrived ? g_utf8_strlen(sent, (gssize)common_bytes(sent, arrived)) : 0;
    g_string_append_printf(why, "In the event \"%s\", %s did not arrive whole: the org sent ", hard->name,
                           path);
    if (sent)
        append_excerpt(why, sent, agreed);
    else
        g_string_append_printf(why, "%.15g", json_number_value(value));
    if (arrived) {
        g_string_append_printf(why, " (%ld characters), and the consumer handed on ",
                               g_utf8_strlen(sent, -1));
        append_excerpt(why, arrived, agreed);
        g_string_append_printf(why, " (%ld).\n", g_utf8_strlen(arrived, -1));
    } else {
        g_string_append(why, ", which is nowhere in what the consumer handed on.\n");
    }
}

bool damage_is_absent(const struct arrival *plain, const struct arrival *hard, GString *why)
{
    const char *path;
    json_t *value;
    unsigned damaged = 0;
    json_object_foreach (hard->fields, path, value) {
        if (is_whole(plain, hard, path))
            continue;
        if (!why)
            return false;
        if (damaged == 0)
            tell_damage(plain, hard, path, why);
        else if (damaged <= SHOWN_FIELDS)
            g_string_append_printf(why, "%s%s", damaged == 1 ? "Also damaged: " : ", ", path);
        damaged++;
    }
    if (damaged > SHOWN_FIELDS + 1)
        g_string_append_printf(why, " and %u more", damaged - SHOWN_FIELDS - 1);
    if (damaged > 1)
        g_string_append(why, ".\n");
    return damaged == 0;
}
