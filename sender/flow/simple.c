#include "sender/flow/simple.h"

#include "base/template.h"
#include "sender/flow/java_date.h"

enum { MAX_NESTING = 8 };

#define CAUGHT "CamelExceptionCaught"

char *simple_text_of(const json_t *value)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    return !value || json_is_null(value) ? g_strdup("") : jw_dump(value);
}

static json_t *text_or_null(const char *text)
{
    return text ? json_string_nocheck(text) : json_null();
}

static json_t *take_text(char *text)
{
    g_autofree char *taken = text;
    return json_string_nocheck(taken);
}

static json_t *refuse(GError **error, const char *function)
{
    fail(error, FAIL_INPUT, "orgsim does not know the Simple expression ${%s}", function);
    return NULL;
}

/* `call` is what follows a value, such as ".trim().length()". Gives NULL for a method that we lack. */
static json_t *call_methods(const json_t *value, const char *call)
{
    static const char pattern[] = "^\\??\\.(\\w+)(?:\\((?:(\\d{1,9})(?:, *(\\d{1,9}))?)?\\))?(.*)\\z";
    if (!*call)
        return json_incref((json_t *)value);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, call, 0, 0);
    if (g_strv_length(parts) < 5)
        return NULL;
    g_autofree char *plain = simple_text_of(value);
    g_autofree char *text = g_utf8_make_valid(plain, -1);
    const char *method = parts[1];
    long length = g_utf8_strlen(text, -1);
    long from = (long)g_ascii_strtoll(parts[2], NULL, 10);
    long to = *parts[3] ? (long)g_ascii_strtoll(parts[3], NULL, 10) : length;
    g_autoptr(json_t) result = NULL;
    if (g_str_equal(method, "toUpperCase"))
        result = take_text(g_utf8_strup(text, -1));
    else if (g_str_equal(method, "toLowerCase"))
        result = take_text(g_utf8_strdown(text, -1));
    else if (g_str_equal(method, "trim"))
        result = json_string(g_strstrip(text));
    else if (g_str_equal(method, "toString"))
        result = json_string(text);
    else if (g_str_equal(method, "length"))
        result = json_integer(length);
    else if (g_str_equal(method, "substring") && json_is_null(value))
        result = json_null();
    else if (g_str_equal(method, "substring") && from <= to && to <= length)
        result = take_text(g_utf8_substring(text, from, to));
    return result ? call_methods(json_is_null(value) ? value : result, parts[4]) : NULL;
}

static json_t *read_exception(const struct flow_run *run, const char *member)
{
    static const char *const texts[] = {"", ".message", ".getMessage()", ".stacktrace", NULL};
    const struct run_error *error = run ? &run->error : &(struct run_error){0};
    if (g_strv_contains(texts, member))
        return text_or_null(error->text);
    if (strcasestr(member, "StatusCode"))
        return error->status ? json_integer(error->status) : json_null();
    return strcasestr(member, "ResponseBody") ? text_or_null(error->reply) : NULL;
}

static const json_t *find_header(struct flow_run *run, const char *name)
{
    return content_header(&run->content, name);
}

static const json_t *find_property(struct flow_run *run, const char *name)
{
    return json_object_get(run->properties, name);
}

/* A name may hold dots, so the whole of `path` is tried before a part of it is taken for a method. */
static json_t *read_named(struct flow_run *run, const char *path,
                          const json_t *(*find)(struct flow_run *, const char *))
{
    g_autofree char *name = g_strndup(path, strcspn(path, ".["));
    const json_t *whole = run ? find(run, path) : NULL;
    const json_t *base = run && !whole ? find(run, name) : NULL;
    if (whole)
        return json_incref((json_t *)whole);
    if (base || strchr(path, '('))
        return call_methods(base ? base : json_null(), path + strlen(name));
    return json_null();
}

static json_t *read_header(struct flow_run *run, const char *rest)
{
    return read_named(run, rest, find_header);
}

static json_t *read_property(struct flow_run *run, const char *rest)
{
    if (g_str_has_prefix(rest, CAUGHT))
        return read_exception(run, rest + strlen(CAUGHT));
    if (run && g_str_equal(rest, "SAP_MessageProcessingLogID"))
        return json_string(run->id);
    return read_named(run, rest, find_property);
}

static json_t *read_body(struct flow_run *run, const char *rest)
{
    size_t size = 0;
    const char *bytes = run ? content_bytes(&run->content, &size) : NULL;
    g_autoptr(json_t) body = run ? json_stringn_nocheck(bytes, size) : json_null();
    return call_methods(body, rest);
}

static json_t *read_error(struct flow_run *run, const char *rest)
{
    return read_exception(run, rest);
}

static json_t *read_id(struct flow_run *run, const char *rest)
{
    return *rest ? NULL : text_or_null(run ? run->id : NULL);
}

static json_t *read_channel(struct flow_run *run, const char *rest)
{
    return *rest ? NULL : text_or_null(run ? run->channel : NULL);
}

static json_t *read_null(struct flow_run *run, const char *rest)
{
    return *rest ? NULL : json_null();
}

/* `rest` is an optional offset such as -24h, then the zone if `has_zone`, and then the pattern. */
static json_t *format_now(struct flow_run *run, const char *rest, bool has_zone)
{
    char *unit = (char *)rest;
    int64_t offset = *rest == ':' ? 0 : g_ascii_strtoll(rest, &unit, 10);
    int64_t unit_ms = *unit == 'h' ? 3600000 : *unit == 'm' ? 60000 : *unit == 's' ? 1000 : 1;
    const char *pattern = unit + (unit_ms > 1);
    if (*pattern++ != ':' || offset > INT32_MAX || offset < INT32_MIN)
        return NULL;
    g_autofree char *zone = has_zone ? g_strndup(pattern, strcspn(pattern, ":")) : g_strdup("UTC");
    if (has_zone && !pattern[strlen(zone)])
        return NULL;
    int64_t now_ms = run ? loop_calendar_ms(run->flow->env.loop) : 0;
    char *text =
        java_date_format(now_ms + offset * unit_ms, zone, pattern + (has_zone ? strlen(zone) + 1 : 0));
    return text ? take_text(text) : NULL;
}

static json_t *read_now(struct flow_run *run, const char *rest)
{
    return format_now(run, rest, false);
}

static json_t *read_now_in_zone(struct flow_run *run, const char *rest)
{
    return format_now(run, rest, true);
}

static json_t *read_file(struct flow_run *run, const char *rest)
{
    static const char *const known[] = {"name", "name.noext", "onlyname", "onlyname.noext",
                                        "ext",  "name.ext",   NULL};
    const char *name = run ? json_string_value(find_header(run, "CamelFileName")) : NULL;
    if (!g_strv_contains(known, rest))
        return NULL;
    if (!name)
        return json_null();
    const char *base = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    const char *start = g_str_has_prefix(rest, "only") ? base : name, *dot = base + strcspn(base, ".");
    if (g_str_has_suffix(rest, "noext"))
        return json_stringn_nocheck(start, (size_t)(dot - start));
    return text_or_null(!g_str_has_suffix(rest, "ext") ? start : *dot ? dot + 1 : NULL);
}

/* A reader gives NULL if it does not know what follows its prefix. */
static const struct {
    const char *prefix;
    json_t *(*read)(struct flow_run *run, const char *rest);
} functions[] = {
    {"property.", read_property},
    {"exchangeProperty.", read_property},
    {"header.", read_header},
    {"headers.", read_header},
    {"in.header.", read_header},
    {"in.headers.", read_header},
    {"bodyAs(String)", read_body},
    {"bodyAs(java.lang.String)", read_body},
    {"body", read_body},
    {"in.body", read_body},
    {"exception", read_error},
    {"exchangeId", read_id},
    {"id", read_id},
    {"camelId", read_channel},
    {"routeId", read_channel},
    {"null", read_null},
    {"date:now", read_now},
    {"date-with-timezone:now", read_now_in_zone},
    {"file:", read_file},
};

/* Evaluates the `${...}` at `*at`, and moves past it. */
static json_t *read_function(struct flow_run *run, const char **at, int depth, GError **error)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (*at += strlen("${"); **at != '}';) {
        if (!**at || depth > MAX_NESTING) {
            fail(error, FAIL_INPUT, "a \"${\" has no closing brace, or is nested too deeply");
            return NULL;
        }
        if (!g_str_has_prefix(*at, "${")) {
            g_string_append_c(name, *(*at)++);
            continue;
        }
        g_autoptr(json_t) inner = read_function(run, at, depth + 1, error);
        if (!inner)
            return NULL;
        g_autofree char *text = simple_text_of(inner);
        g_string_append(name, text);
    }
    (*at)++;
    const char *function = g_strstrip(name->str);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (!g_str_has_prefix(function, functions[i].prefix))
            continue;
        json_t *value = functions[i].read(run, function + strlen(functions[i].prefix));
        return value ? value : refuse(error, function);
    }
    return refuse(error, function);
}

/* Reads text with functions in it, up to `closing`, which is a quote or NUL. */
static json_t *read_text(struct flow_run *run, const char **at, char closing, GError **error)
{
    static const char escapes[] = "ntr}", escaped[] = "\n\t\r}";
    g_autoptr(GString) out = g_string_new(NULL);
    struct template_growth growth = {0};
    for (const char *start = *at; **at && **at != closing;) {
        const char *here = *at, *escape = *here == '\\' && here[1] ? strchr(escapes, here[1]) : NULL;
        if (!g_str_has_prefix(here, "${")) {
            g_string_append_c(out, escape ? escaped[escape - escapes] : *here);
            *at += escape ? 2 : 1;
            continue;
        }
        g_autoptr(json_t) value = read_function(run, at, 0, error);
        if (!value || (here == start && **at == closing))
            return g_steal_pointer(&value);
        g_autofree char *text = simple_text_of(value);
        if (!template_charge(&growth, strlen(text), NULL, error))
            return NULL;
        g_string_append(out, text);
    }
    return json_stringn_nocheck(out->str, out->len);
}

json_t *simple_value(struct flow_run *run, const char *text, GError **error)
{
    return read_text(run, &text, '\0', error);
}

/* Conditions. */

static json_t *read_operand(struct flow_run *run, const char **at, GError **error)
{
    *at += strspn(*at, " \t\r\n");
    char first = **at;
    if (g_str_has_prefix(*at, "${"))
        return read_function(run, at, 0, error);
    if (first == '\'' || first == '"') {
        (*at)++;
        g_autoptr(json_t) quoted = read_text(run, at, first, error);
        if (quoted && **at != first) {
            fail(error, FAIL_INPUT, "a quote in the condition is not closed");
            return NULL;
        }
        *at += quoted != NULL;
        return json_is_null(quoted) ? json_string("") : g_steal_pointer(&quoted);
    }
    size_t length = strcspn(*at, " \t\r\n");
    json_t *word = json_loadb(*at, length, JSON_DECODE_ANY, NULL);
    if (!word)
        fail(error, FAIL_INPUT, "expected ${...}, a number or text in straight quotes at \"%s\"", *at);
    *at += length;
    return word;
}

static bool read_word(const char **at, const char *word)
{
    const char *start = *at + strspn(*at, " \t\r\n");
    if (!g_str_has_prefix(start, word))
        return false;
    *at = start + strlen(word);
    return true;
}

static bool as_number(const char *text, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    return *text && !text[strspn(text, "+-.0123456789")] && !*end;
}

/* Two texts that are numbers are ordered as numbers, but are equal only letter for letter. */
static int compare(const char *left, const char *right)
{
    double a, b;
    return as_number(left, &a) && as_number(right, &b) ? (a > b) - (a < b) : strcmp(left, right);
}

enum relation { EQUAL, EQUAL_IGNORING_CASE, ABOVE, BELOW, CONTAINS, MATCHES, AMONG, STARTS, ENDS };

/* A word comes before those that it begins with. */
static const struct simple_operator {
    const char *word;
    enum relation relation;
    bool negated;
} operations[] = {
    {"==", EQUAL},
    {"=~", EQUAL_IGNORING_CASE},
    {"=", EQUAL},
    {"!=", EQUAL, true},
    {">=", BELOW, true},
    {"<=", ABOVE, true},
    {">", ABOVE},
    {"<", BELOW},
    {"contains", CONTAINS},
    {"not contains", CONTAINS, true},
    {"regex", MATCHES},
    {"not regex", MATCHES, true},
    {"in", AMONG},
    {"not in", AMONG, true},
    {"starts with", STARTS},
    {"ends with", ENDS},
};

static bool matches(const char *text, const char *pattern, GError **error)
{
    g_autofree char *whole = g_strdup_printf("\\A(?:%s)\\z", pattern);
    g_autoptr(GRegex) regex = g_utf8_validate(whole, -1, NULL) ? g_regex_new(whole, 0, 0, NULL) : NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return regex ? g_regex_match(regex, valid, 0, NULL)
                 : fail(error, FAIL_INPUT, "\"%s\" is not a regular expression", pattern);
}

static bool relates(const json_t *left, enum relation relation, const json_t *right, GError **error)
{
    if (json_is_null(left) || json_is_null(right))
        return relation == BELOW   ? !json_is_null(right)
               : relation == ABOVE ? !json_is_null(left)
                                   : left == right;
    g_autofree char *a = simple_text_of(left);
    g_autofree char *b = simple_text_of(right);
    g_auto(GStrv) choices = relation == AMONG ? g_strsplit(b, ",", 0) : NULL;
    switch (relation) {
    case EQUAL:
        if (json_is_boolean(left) || json_is_boolean(right))
            return g_ascii_strcasecmp(a, b) == 0;
        return json_is_number(left) || json_is_number(right) ? compare(a, b) == 0 : g_str_equal(a, b);
    case EQUAL_IGNORING_CASE:
        return g_ascii_strcasecmp(a, b) == 0;
    case ABOVE:
        return compare(a, b) > 0;
    case BELOW:
        return compare(a, b) < 0;
    case CONTAINS:
        return strstr(a, b);
    case MATCHES:
        return matches(a, b, error);
    case AMONG:
        return g_strv_contains((const char *const *)choices, a);
    case STARTS:
        return g_str_has_prefix(a, b);
    case ENDS:
        return g_str_has_suffix(a, b);
    }
    g_assert_not_reached();
}

static bool read_comparison(struct flow_run *run, const char **at, GError **error)
{
    g_autoptr(json_t) left = read_operand(run, at, error);
    for (size_t i = 0; left && i < G_N_ELEMENTS(operations); i++) {
        if (!read_word(at, operations[i].word))
            continue;
        g_autoptr(json_t) right = read_operand(run, at, error);
        return right && relates(left, operations[i].relation, right, error) != operations[i].negated;
    }
    g_autofree char *alone = simple_text_of(left);
    return *alone && g_ascii_strcasecmp(alone, "false") != 0;
}

/* As in Camel, `and` and `or` are taken from left to right, and neither binds tighter. What no longer matters
 * is only checked. */
bool simple_holds(struct flow_run *run, const char *text, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    bool holds = read_comparison(run, &text, &trouble);
    while (!trouble && text[strspn(text, " \t\r\n")]) {
        bool is_and = read_word(&text, "and") || read_word(&text, "&&");
        if (!is_and && !read_word(&text, "or") && !read_word(&text, "||"))
            return fail(error, FAIL_INPUT, "expected an operator, `and` or `or` at \"%s\"", text);
        bool matters = holds == is_and;
        bool next = read_comparison(matters ? run : NULL, &text, &trouble);
        holds = matters ? next : holds;
    }
    if (!trouble)
        return holds;
    g_propagate_error(error, g_steal_pointer(&trouble));
    return false;
}
