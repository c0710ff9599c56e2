#include "conformance/checker/likeness.h"

#include "base/jw.h"
#include "conformance/checker/damage.h"

/* Markers, instants, UUIDs, record IDs, base64 and long numbers. A bitmap such as 0x0400 is kept. */
#define NOISE_PATTERN                                                                                        \
    "mk\\d+s\\d+n\\d+x|(\\d{4}-\\d\\d-\\d\\d[T "                                                             \
    "])?\\d\\d:\\d\\d:\\d\\d[.,]?\\d*Z?|[\\da-f]{8}(-[\\da-f]{4}){3}-[\\da-f]{12}|"                          \
    "\\b[\\da-z]{5}0000[\\da-z]{6,9}\\b|[\\da-z+/]{10,}={1,2}(?![\\da-z\"'])|\\bAAA[\\da-z+/"                \
    "]{8,}=*|\\b\\d{10,}(\\.\\d+)?\\b"
#define TOKEN_PATTERN "(?<!\\w)-\\d+\\b|[\\w\\x80-\\xff]+|[^\\s\\w]"

/* Noise takes the place of a token of its own class: that of numbers, or else the token's length. */
enum { CLASS_NUMBER = 0, CLASS_COUNT = 64 };

/* Bags of tokens are JSON objects with a count under each token. */
static json_int_t count_in(const json_t *bag, const char *token)
{
    return json_integer_value(json_object_get(bag, token));
}

static void add_token(json_t *bag, const char *token, json_int_t count)
{
    json_object_set_new_nocheck(bag, token, json_integer(MAX(0, count_in(bag, token) + count)));
}

static bool names_field(const struct arrival *arrival, const char *word)
{
    for (void *at = json_object_iter(arrival->payload); at; at = json_object_iter_next(arrival->payload, at))
        if (g_ascii_strcasecmp(json_object_iter_key(at), word) == 0)
            return true;
    return false;
}

/* With `usual`, only words count, and a null counts together with its key. A null for one of the fields of
 * `usual` says no more than that the value is missing, and is left out. */
static void add_tokens(json_t *bag, const char *text, json_int_t count, const struct arrival *usual)
{
    g_autoptr(GRegex) noise = g_regex_new(NOISE_PATTERN, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GRegex) tokens = g_regex_new(TOKEN_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autofree char *unescaped = arrival_unescape(text);
    g_autofree char *quiet = g_regex_replace_literal(noise, unescaped, -1, 0, " ", 0, NULL);
    g_autofree char *previous = g_strdup("");
    g_autoptr(GMatchInfo) found = NULL;
    for (g_regex_match(tokens, quiet, 0, &found); g_match_info_matches(found);
         g_match_info_next(found, NULL)) {
        g_autofree char *token = g_match_info_fetch(found, 0);
        if (usual && g_ascii_ispunct(*token) && !token[1])
            continue;
        bool is_null = usual && g_str_equal(token, "null");
        g_autofree char *counted = is_null ? g_strconcat(previous, " null", NULL) : g_strdup(token);
        if (!is_null || !names_field(usual, previous))
            add_token(bag, counted, count);
        g_free(previous);
        previous = g_steal_pointer(&token);
    }
}

static json_t *bag_of(const struct arrival *arrival, const struct arrival *usual)
{
    json_t *bag = json_object();
    add_tokens(bag, arrival->text->str, 1, usual);
    return bag;
}

/* Takes the values of the fields that `event` has as a diff out of the bag of `arrival`. */
static void remove_diffs(json_t *bag, const struct arrival *arrival, const struct arrival *event)
{
    const char *path;
    json_t *value;
    json_object_foreach (arrival->fields, path, value)
        if (arrival_has_diff(event, path) && json_is_string(value))
            add_tokens(bag, json_string_value(value), -1, event);
}

static void remove_values(json_t *bag, const struct arrival *arrival)
{
    const char *path;
    json_t *value;
    json_object_foreach (arrival->fields, path, value) {
        g_autofree char *text = jw_dump(value);
        add_tokens(bag, text, -1, arrival);
    }
}

static size_t class_of(const char *token)
{
    size_t length = strlen(token);
    return strspn(token, "0123456789") == length ? CLASS_NUMBER : MIN(length, CLASS_COUNT - 1);
}

struct bags {
    json_t *before, *event, *after;
};

static json_int_t usual_count(const struct bags *bags, const char *token)
{
    return MIN(count_in(bags->before, token), count_in(bags->after, token));
}

/* Counts by class the tokens of a bag beyond those that both ordinary events have. */
static void count_unusual(const struct bags *bags, json_t *bag, json_int_t counts[CLASS_COUNT])
{
    const char *token;
    json_t *count;
    json_object_foreach (bag, token, count)
        counts[class_of(token)] += MAX(0, json_integer_value(count) - usual_count(bags, token));
}

/* In one of the first so many classes. */
static bool has_gained(const struct bags *bags, size_t classes)
{
    json_int_t before[CLASS_COUNT] = {0}, event[CLASS_COUNT] = {0}, after[CLASS_COUNT] = {0};
    count_unusual(bags, bags->before, before);
    count_unusual(bags, bags->event, event);
    count_unusual(bags, bags->after, after);
    for (size_t i = 0; i < classes; i++)
        if (event[i] > MAX(before[i], after[i]))
            return true;
    return false;
}

static bool has_lost(const struct bags *bags)
{
    const char *token;
    json_t *count;
    json_object_foreach (bags->before, token, count)
        if (count_in(bags->event, token) < usual_count(bags, token))
            return true;
    return false;
}

/* The first field that the consumer hands on and that the event has in another way than the one before it. */
static const char *telling_field(const struct comparison *comparison)
{
    const char *path;
    json_t *value;
    json_object_foreach (comparison->event->fields, path, value) {
        const json_t *usual = json_object_get(comparison->before->fields, path);
        bool differs =
            !usual || json_typeof(usual) != json_typeof(value) || arrival_has_diff(comparison->event, path);
        if (differs && damage_is_handed_on(comparison->plain, path))
            return path;
    }
    return NULL;
}

static bool has_other_type(const struct comparison *comparison)
{
    return !g_str_equal(arrival_change_type(comparison->event), arrival_change_type(comparison->before));
}

static bool is_delete(const struct arrival *arrival)
{
    return g_str_equal(arrival_change_type(arrival), "DELETE");
}

static bool is_gap(const struct arrival *arrival)
{
    return g_str_has_prefix(arrival_change_type(arrival), "GAP_");
}

/* A gap only says that records have to be read again. It needs no sign from a consumer that has done so, nor
 * from one that leaves the reading to its target after any change. */
static bool gap_matters(const struct comparison *comparison)
{
    if (comparison->event->has_news)
        return false;
    return is_delete(comparison->before) || damage_hands_on_any(comparison->before, comparison->before);
}

bool likeness_matters(const struct comparison *comparison)
{
    if (is_gap(comparison->event))
        return gap_matters(comparison);
    return has_other_type(comparison) || telling_field(comparison);
}

static bool has_gained_name(const struct bags *bags, const char *path)
{
    const char *name = strrchr(path, '.') ? strrchr(path, '.') + 1 : path;
    return count_in(bags->event, name) > MAX(count_in(bags->before, name), count_in(bags->after, name));
}

static bool are_siblings(const char *path, const char *other)
{
    return strchr(path, '.') && strncmp(path, other, strcspn(path, ".") + 1) == 0;
}

/* The field that the consumer names in place of `path`, as when it misreads a bitmap; or NULL. */
static const char *mistaken_field(const struct comparison *comparison, const struct bags *bags,
                                  const char *path)
{
    const char *other;
    json_t *value;
    json_object_foreach (has_gained_name(bags, path) ? NULL : comparison->plain->fields, other, value)
        if (has_gained_name(bags, other) && !are_siblings(path, other))
            return other;
    return NULL;
}

static bool is_zero(const json_t *value)
{
    return json_is_number(value) && json_number_value(value) == 0;
}

static void tell_likeness(const struct comparison *comparison, const char *path, GString *why)
{
    const json_t *value = json_object_get(comparison->event->fields, path);
    if (!path && is_gap(comparison->event) && !is_delete(comparison->before))
        g_string_append_printf(why,
                               "The consumer handed on a change of type %s like one of type %s that has "
                               "no values, with no sign that records must be read again",
                               arrival_change_type(comparison->event),
                               arrival_change_type(comparison->before));
    else if (!path && !is_gap(comparison->event) && is_delete(comparison->before))
        g_string_append_printf(
            why, "The consumer handed on a change of type %s with all that marks one of type DELETE",
            arrival_change_type(comparison->event));
    else if (!path)
        g_string_append_printf(
            why, "Nothing that the consumer handed on tells a change of type %s from one of type %s",
            arrival_change_type(comparison->event), arrival_change_type(comparison->before));
    else if (arrival_has_diff(comparison->event, path))
        g_string_append_printf(why, "The consumer handed on a diff of %s as if it were the new value", path);
    else if (json_is_null(value))
        g_string_append_printf(
            why, "The clear of %s did not arrive: what the consumer handed on looks the same without it",
            path);
    else if (is_zero(value))
        g_string_append_printf(
            why, "The value 0 of %s did not arrive: the consumer handed on no number in its place", path);
    else
        g_string_append_printf(
            why, "The value %s of %s did not arrive: what the consumer handed on looks the same without it",
            json_is_false(value)  ? "false"
            : json_is_true(value) ? "true"
                                  : "given",
            path);
    g_string_append_printf(why, " (the event \"%s\" beside \"%s\").\n", comparison->event->name,
                           comparison->before->name);
}

/* What it takes for the event to differ. */
enum sign {
    SIGN_ANY,
    SIGN_NUMBER,    /* a zero has not arrived as a null, or as the mere name of its field */
    SIGN_OWN_WORD,  /* a delete or a gap has no values, and a diff has other ones, so that tells nothing */
    SIGN_LOST_WORD, /* values that come with the word for a delete do not undo it */
};

static enum sign sign_needed(const struct comparison *comparison, const char *path)
{
    const struct arrival *event = comparison->event;
    if (is_delete(comparison->before))
        return is_gap(event) ? SIGN_ANY : SIGN_LOST_WORD;
    if (path && is_zero(json_object_get(event->fields, path)))
        return SIGN_NUMBER;
    bool is_diff = path && arrival_has_diff(event, path);
    return is_diff || is_delete(event) || is_gap(event) ? SIGN_OWN_WORD : SIGN_ANY;
}

static bool has_sign(const struct bags *bags, enum sign sign)
{
    if (sign == SIGN_NUMBER)
        return has_gained(bags, CLASS_NUMBER + 1);
    return (sign != SIGN_LOST_WORD && has_gained(bags, CLASS_COUNT)) ||
           (sign != SIGN_OWN_WORD && has_lost(bags));
}

bool likeness_differs(const struct comparison *comparison, GString *why)
{
    const char *path = has_other_type(comparison) ? NULL : telling_field(comparison);
    enum sign sign = sign_needed(comparison, path);
    const struct arrival *with_values = sign == SIGN_OWN_WORD ? comparison->before : comparison->event;
    const struct arrival *usual = sign == SIGN_OWN_WORD || sign == SIGN_LOST_WORD ? with_values : NULL;
    g_autoptr(json_t) before = bag_of(comparison->before, usual), event = bag_of(comparison->event, usual),
                      after = bag_of(comparison->after, usual);
    struct bags bags = {.before = before, .event = event, .after = after};
    remove_diffs(before, comparison->before, comparison->event);
    remove_diffs(event, comparison->event, comparison->event);
    remove_diffs(after, comparison->after, comparison->event);
    if (sign == SIGN_LOST_WORD)
        remove_values(event, comparison->event);

    bool differs = has_sign(&bags, sign);
    bool is_clear = path && json_is_null(json_object_get(comparison->event->fields, path));
    const char *mistaken = is_clear ? mistaken_field(comparison, &bags, path) : NULL;
    if (why && mistaken)
        g_string_append_printf(why, "The event \"%s\" cleared %s, and the consumer named %s instead.\n",
                               comparison->event->name, path, mistaken);
    else if (why && !differs)
        tell_likeness(comparison, path, why);
    return differs && !mistaken;
}
