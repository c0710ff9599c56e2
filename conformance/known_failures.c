#include "conformance/known_failures.h"

#include "base/json_text.h"
#include "base/path.h"
#include "base/text.h"
#include "reports/results.h"

#define BEFORE_REASON " => "

enum { MAX_FILE_BYTES = 16 << 20 };

struct known_line {
    char *text;
    char *reason;         /* or NULL, for any */
    bool is_stale;        /* its file or its case is gone */
    GPtrArray *scenarios; /* of struct known_scenario, borrowed */
};

struct known_scenario {
    const struct scenario *scenario;
    char *real_path;
    bool is_bundled;
    bool is_judged;  /* it has passed, or failed its checks */
    char *reason;    /* NULL unless it has failed them */
    bool is_covered; /* a line gives that reason */
};

struct known_failures {
    char *path, *folder;
    GArray *lines;     /* of struct known_line */
    GArray *scenarios; /* of struct known_scenario */
};

static struct known_scenario *scenario_at(const struct known_failures *known, guint index)
{
    return &g_array_index(known->scenarios, struct known_scenario, index);
}

static struct known_line *line_at(const struct known_failures *known, guint index)
{
    return &g_array_index(known->lines, struct known_line, index);
}

void known_failures_free(struct known_failures *known)
{
    for (guint i = 0; i < known->lines->len; i++) {
        g_free(line_at(known, i)->text);
        g_free(line_at(known, i)->reason);
        g_ptr_array_unref(line_at(known, i)->scenarios);
    }
    for (guint i = 0; i < known->scenarios->len; i++) {
        g_free(scenario_at(known, i)->real_path);
        g_free(scenario_at(known, i)->reason);
    }
    g_array_unref(known->lines);
    g_array_unref(known->scenarios);
    g_free(known->path);
    g_free(known->folder);
    g_free(known);
}

/* Another file whose scenario would have the same ID but for its place in the run; or NULL. */
static const struct known_scenario *find_namesake(const struct known_failures *known,
                                                  const struct known_scenario *one)
{
    for (guint i = 0; i < known->scenarios->len; i++) {
        const struct known_scenario *other = scenario_at(known, i);
        if (g_ascii_strcasecmp(other->scenario->wanted_id, one->scenario->wanted_id) == 0 &&
            !g_str_equal(other->real_path, one->real_path))
            return other;
    }
    return NULL;
}

/* What a line calls it. The caller frees it. */
static char *stable_id(const struct known_failures *known, const struct known_scenario *one)
{
    const struct scenario *scenario = one->scenario;
    if (one->is_bundled && !find_namesake(known, one))
        return g_strdup(scenario->id);
    g_autofree char *path =
        one->is_bundled ? g_strdup(scenario->file) : path_between(known->folder, one->real_path);
    const char *lead = *path == '#' || g_ascii_isspace(*path) ? "./" : "";
    return scenario->case_name ? g_strdup_printf("%s%s [%s]", lead, path, scenario->case_name)
                               : g_strconcat(lead, path, NULL);
}

static bool fail_ambiguous(const struct known_failures *known, const struct node *id,
                           const struct known_scenario *one, const struct known_scenario *other,
                           GError **error)
{
    g_autofree char *first = stable_id(known, one), *second = stable_id(known, other);
    return node_fail(id, error, "\"%s\" could be \"%s\" or \"%s\"; write one of those", id->text, first,
                     second);
}

static bool match_names(const struct known_failures *known, const struct node *id, GPtrArray *found,
                        GError **error)
{
    for (guint i = 0; i < known->scenarios->len; i++) {
        struct known_scenario *one = scenario_at(known, i);
        bool has_id = g_str_equal(one->scenario->id, id->text);
        const struct known_scenario *namesake = has_id ? find_namesake(known, one) : NULL;
        if (namesake)
            return fail_ambiguous(known, id, one, namesake, error);
        if (has_id || g_str_equal(one->scenario->name, id->text))
            g_ptr_array_add(found, one);
    }
    return true;
}

static bool ends_with_path(const char *path, const char *ending)
{
    while (g_str_has_prefix(ending, "./"))
        ending += 2;
    size_t rest = strlen(path) - strlen(ending);
    return g_str_has_suffix(path, ending) && (rest == 0 || path[rest - 1] == '/');
}

enum path_state { PATH_UNKNOWN, PATH_LEFT_OUT, PATH_GONE };

/* A path that leads to a file from the list's folder means that file, even if it is not in this run. `state`
 * says why no scenario was found. */
static bool match_path(const struct known_failures *known, const struct node *id, GPtrArray *found,
                       enum path_state *state, GError **error)
{
    g_autoptr(GRegex) with_case = g_regex_new("^(.*?\\.\\w+) \\[(.*)\\]$", 0, 0, NULL);
    g_auto(GStrv) pieces = g_regex_split(with_case, id->text, 0);
    const char *path = pieces[0] && pieces[1] ? pieces[1] : id->text;
    const char *case_name = path == id->text ? NULL : pieces[2];
    g_autofree char *whole = g_canonicalize_filename(path, known->folder);
    g_autofree char *real = g_file_test(whole, G_FILE_TEST_IS_REGULAR) ? path_real(whole) : NULL;
    const struct known_scenario *first = NULL;
    for (guint i = 0; i < known->scenarios->len; i++) {
        struct known_scenario *one = scenario_at(known, i);
        bool is_its_file = real && !one->is_bundled ? g_str_equal(real, one->real_path)
                                                    : ends_with_path(one->real_path, path) ||
                                                          ends_with_path(one->scenario->file, path);
        if (!is_its_file)
            continue;
        if (first && !g_str_equal(first->real_path, one->real_path))
            return fail_ambiguous(known, id, first, one, error);
        first = one;
        if (!case_name || g_strcmp0(case_name, one->scenario->case_name) == 0)
            g_ptr_array_add(found, one);
    }
    bool is_path = g_regex_match_simple("\\.(ya?ml|json)$", path, G_REGEX_CASELESS, 0);
    *state = real && !first ? PATH_LEFT_OUT : is_path ? PATH_GONE : PATH_UNKNOWN;
    return true;
}

static bool fail_unknown(const struct known_failures *known, const struct node *id, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_null_terminated(1, g_free, true);
    for (guint i = 0; i < known->scenarios->len; i++) {
        const struct scenario *scenario = scenario_at(known, i)->scenario;
        g_ptr_array_add(ids, g_strdup(scenario->name));
        if (!g_str_equal(scenario->id, scenario->name))
            g_ptr_array_add(ids, g_strdup(scenario->id));
        g_ptr_array_add(ids, stable_id(known, scenario_at(known, i)));
    }
    return node_fail_unknown(id, error, "scenario", id->text, (const char *const *)ids->pdata);
}

/* A name, a path or a case may have an arrow of its own, so the line is cut at each arrow in turn, and last
 * taken whole. */
static bool read_line(const struct known_failures *known, guint index, bool is_update, GError **error)
{
    struct known_line *line = line_at(known, index);
    g_autofree char *text = g_strstrip(g_strdup(line->text));
    struct node id = {.kind = NODE_SCALAR, .text = text, .place = {known->path, index + 1, 1}};
    if (!*text || *text == '#')
        return true;
    if (!match_names(known, &id, line->scenarios, error))
        return false;
    if (line->scenarios->len > 0)
        return true;
    g_autofree char *first = NULL, *gone = NULL;
    for (const char *arrow = text; arrow;) {
        arrow = strstr(arrow + 1, BEFORE_REASON);
        g_autofree char *name = g_strchomp(g_strndup(text, arrow ? (size_t)(arrow - text) : strlen(text)));
        enum path_state state = PATH_UNKNOWN;
        id.text = name;
        if (!match_names(known, &id, line->scenarios, error))
            return false;
        if (line->scenarios->len == 0 && !match_path(known, &id, line->scenarios, &state, error))
            return false;
        if (line->scenarios->len > 0 || state == PATH_LEFT_OUT) {
            line->reason = arrow ? g_strstrip(g_strdup(arrow + strlen(BEFORE_REASON))) : NULL;
            return true;
        }
        if (!first)
            first = g_strdup(name);
        if (!gone && state == PATH_GONE)
            gone = g_strdup(name);
    }
    line->is_stale = gone != NULL;
    id.text = gone ? gone : first;
    return (line->is_stale && is_update) || fail_unknown(known, &id, error);
}

struct known_failures *known_failures_load(const char *path, const GPtrArray *scenarios, bool is_update,
                                           GError **error)
{
    bool is_new = is_update && !g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *text = is_new ? g_strdup("") : text_load(path, MAX_FILE_BYTES, NULL, error);
    if (!text)
        return NULL;
    g_autofree char *real = path_real(path);
    struct known_failures *known = g_new(struct known_failures, 1);
    *known = (struct known_failures){.path = g_strdup(path),
                                     .folder = g_path_get_dirname(real),
                                     .lines = g_array_new(false, true, sizeof(struct known_line)),
                                     .scenarios = g_array_new(false, true, sizeof(struct known_scenario))};
    for (guint i = 0; i < scenarios->len; i++) {
        const struct scenario *scenario = scenarios->pdata[i];
        struct known_scenario one = {.scenario = scenario,
                                     .real_path = path_real(scenario->path),
                                     .is_bundled = g_path_is_absolute(scenario->path) &&
                                                   !g_path_is_absolute(scenario->file)};
        g_array_append_val(known->scenarios, one);
    }
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n?|\\n", g_strchomp(text), 0, 0);
    for (guint i = 0; lines[i]; i++) {
        struct known_line line = {.text = g_strdup(lines[i]), .scenarios = g_ptr_array_new()};
        g_array_append_val(known->lines, line);
        if (!read_line(known, i, is_update, error)) {
            known_failures_free(known);
            return NULL;
        }
    }
    return known;
}

void known_failures_warn(const struct known_failures *known, json_t *warnings)
{
    for (guint i = 0; i < known->lines->len; i++) {
        if (line_at(known, i)->reason || line_at(known, i)->scenarios->len == 0)
            continue;
        g_autofree char *file = g_filename_display_name(known->path);
        g_autofree char *text = g_strdup_printf(
            "%s:%u: a line without a reason lets any failure through; --update-known-failures adds reasons",
            file, i + 1);
        json_object_set_new(warnings, text, json_true());
        return;
    }
}

static void fail_as_fixed(json_t *result, const char *place)
{
    json_object_set_new(result, "status", json_string(result_status_names[RESULT_FAILED]));
    json_object_set_new(result, "remedies", json_array());
    json_object_set_new(
        result, "failure",
        json_pack("{sosis[]}", "message",
                  json_sprintf("%s: this known failure passes now; remove it from the list", place), "exit",
                  FAIL_CHECK, "entries"));
}

static void tell_new_reason(json_t *failure, const char *place, const char *listed)
{
    const char *detail = json_text_or(failure, "detail", "");
    json_object_set_new(
        failure, "detail",
        json_sprintf("%s%s%s: this known failure has a new reason\n  listed: %s\n  now:    %s", detail,
                     *detail ? "\n" : "", place, listed, json_text_or(failure, "reason", "")));
}

static void let_through(json_t *result)
{
    json_object_set_new(result, "status", json_string(result_status_names[RESULT_SKIPPED]));
    json_object_set_new(result, "known", json_true());
    json_object_set_new(result, "reason", json_string("a known failure"));
}

void known_failures_judge(struct known_failures *known, const struct scenario *scenario, json_t *result)
{
    struct known_scenario *one = scenario_at(known, 0);
    while (one->scenario != scenario)
        one++;
    json_t *failure = json_object_get(result, "failure");
    enum result_status status = result_status_of(result);
    one->reason = status == RESULT_FAILED ? g_strdup(json_text(failure, "reason")) : NULL;
    one->is_judged = status == RESULT_PASSED || one->reason;

    guint number = 0;
    bool allows_any = false;
    for (guint i = 0; one->is_judged && i < known->lines->len; i++) {
        const struct known_line *line = line_at(known, i);
        if (!g_ptr_array_find(line->scenarios, one, NULL))
            continue;
        number = i + 1;
        allows_any |= !line->reason;
        one->is_covered |= line->reason && g_strcmp0(line->reason, one->reason) == 0;
    }
    if (number == 0)
        return;
    g_autofree char *file = g_filename_display_name(known->path);
    g_autofree char *place = g_strdup_printf("%s:%u:1", file, number);
    if (!one->reason)
        fail_as_fixed(result, place);
    else if (one->is_covered || allows_any)
        let_through(result);
    else
        tell_new_reason(failure, place, line_at(known, number - 1)->reason);
}

static void write_entry(GString *out, const struct known_failures *known, const struct known_scenario *one,
                        const char *reason)
{
    g_autofree char *id = stable_id(known, one);
    g_string_append_printf(out, "%s%s%s\n", id, reason ? BEFORE_REASON : "", reason ? reason : "");
}

static bool still_holds(const struct known_line *line, const struct known_scenario *one)
{
    return !one->is_judged || (one->is_covered && line->reason);
}

/* Writes the present reason of a scenario that has failed, unless the file has it. */
static void write_if_new(GString *out, const struct known_failures *known, struct known_scenario *one,
                         GHashTable *written)
{
    if (one->reason && !one->is_covered && g_hash_table_add(written, one))
        write_entry(out, known, one, one->reason);
}

bool known_failures_update(struct known_failures *known, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < known->lines->len; i++) {
        const struct known_line *line = line_at(known, i);
        bool holds = !line->is_stale;
        for (guint j = 0; j < line->scenarios->len; j++)
            holds &= still_holds(line, line->scenarios->pdata[j]);
        if (holds)
            g_string_append_printf(out, "%s\n", line->text);
        for (guint j = 0; !holds && j < line->scenarios->len; j++)
            if (still_holds(line, line->scenarios->pdata[j]))
                write_entry(out, known, line->scenarios->pdata[j], line->reason);
            else
                write_if_new(out, known, line->scenarios->pdata[j], written);
    }
    for (guint i = 0; i < known->scenarios->len; i++)
        write_if_new(out, known, scenario_at(known, i), written);
    g_autofree char *real = path_real(known->path);
    return text_save(real, out->str, out->len, error);
}
