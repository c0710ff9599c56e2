#include "reports/digest.h"

#include "base/json_text.h"
#include "reports/results.h"

enum { OUTPUT_LINES = 12, NAMED_SCENARIOS = 4 };

static bool has_flag(const json_t *scenario, const char *key)
{
    return json_is_true(json_object_get(scenario, key));
}

/* A consumer that hands on nothing fails every scenario alike, whatever each is about. */
static const char *shared_failure(const json_t *scenario)
{
    bool is_shared = result_status_of(scenario) == RESULT_FAILED && has_flag(scenario, "nothingArrived");
    return is_shared ? json_text_or(json_object_get(scenario, "failure"), "message", NULL) : NULL;
}

static bool is_plain_skip(const json_t *scenario)
{
    return result_status_of(scenario) == RESULT_SKIPPED && !has_flag(scenario, "notJudged") &&
           !has_flag(scenario, "known");
}

bool digest_folds(const json_t *scenarios, size_t index)
{
    const json_t *scenario = json_array_get(scenarios, index);
    const char *failure = shared_failure(scenario);
    for (size_t i = 0; failure && i < index; i++)
        if (g_strcmp0(failure, shared_failure(json_array_get(scenarios, i))) == 0)
            return true;
    return is_plain_skip(scenario);
}

json_t *digest_shorten_output(const json_t *scenario)
{
    json_t *copy = json_copy((json_t *)scenario);
    const char *output = json_text_or(scenario, "output", ""), *start = output + strlen(output);
    for (unsigned lines = 0; start > output && (lines += start[-1] == '\n') <= OUTPUT_LINES;)
        start--;
    if (start > output)
        json_object_set_new(copy, "output", json_pack("s+", "...\n", start));
    return copy;
}

/* A new object that lists under each reason or failure the IDs of the folded scenarios that have it. */
static json_t *group_folded(const json_t *scenarios, enum result_status status)
{
    json_t *groups = json_object(), *scenario;
    size_t i;
    json_array_foreach (scenarios, i, scenario) {
        if (result_status_of(scenario) != status || !digest_folds(scenarios, i))
            continue;
        const char *why =
            status == RESULT_FAILED ? shared_failure(scenario) : json_text_or(scenario, "reason", "");
        if (!json_object_get(groups, why))
            json_object_set_new(groups, why, json_array());
        json_array_append(json_object_get(groups, why), json_object_get(scenario, "id"));
    }
    return groups;
}

static void append_list(GString *out, const char *before, const json_t *texts, const char *after)
{
    for (size_t i = 0; i < json_array_size(texts); i++)
        g_string_append_printf(out, "%s%s", i ? ", " : before, json_string_value(json_array_get(texts, i)));
    g_string_append(out, json_array_size(texts) ? after : "");
}

static void write_folded(GString *out, const json_t *scenarios)
{
    g_autoptr(json_t) skips = group_folded(scenarios, RESULT_SKIPPED),
                      failures = group_folded(scenarios, RESULT_FAILED);
    const char *why;
    json_t *ids;
    json_object_foreach (skips, why, ids)
        g_string_append_printf(out, "SKIP  %zu %s because %s\n", json_array_size(ids),
                               json_array_size(ids) == 1 ? "scenario," : "scenarios, each", why);
    json_object_foreach (failures, why, ids) {
        g_string_append_printf(out, "FAIL  %zu more", json_array_size(ids));
        append_list(out, " (", json_array_size(ids) <= NAMED_SCENARIOS ? ids : NULL, ")");
        g_string_append_printf(out, " in which no event arrived: %s\n", why);
    }
}

/* A compound's name stands for each of its members. */
static bool was_sent(json_t *fields, const char *name)
{
    const char *path;
    json_t *found;
    json_object_foreach (fields, path, found)
        if (g_str_has_prefix(path, name) && (!path[strlen(name)] || path[strlen(name)] == '.'))
            return true;
    return false;
}

static void write_fields(GString *out, const json_t *results)
{
    g_autoptr(json_t) fields = json_object(), judged = json_array(), missing = json_array(),
                      unsent = json_array();
    const char *path;
    json_t *each, *found;
    size_t i;
    json_array_foreach (json_object_get(results, "scenarios"), i, each)
        json_object_foreach (json_object_get(each, "fields"), path, found)
            if (!has_flag(fields, path))
                json_object_set(fields, path, found);
    json_object_foreach (fields, path, found)
        json_array_append_new(json_is_true(found) ? judged : missing, json_string(path));
    json_array_foreach (json_object_get(results, "handsOn"), i, each)
        if (json_is_string(each) && !was_sent(fields, json_string_value(each)))
            json_array_append(unsent, each);
    append_list(out, "Fields judged: ", judged, "\n");
    append_list(out, "Fields never found in what it hands on, and so not judged: ", missing, "\n");
    append_list(out, "Fields under handsOn that no check of this run could judge: ", unsent, "\n");
}

static bool has_own_failure(const json_t *requirement, const json_t *scenarios)
{
    json_t *scenario, *id;
    size_t i, j;
    json_array_foreach (scenarios, i, scenario)
        json_array_foreach (json_object_get(scenario, "covers"), j, id)
            if (result_status_of(scenario) == RESULT_FAILED &&
                json_equal(id, json_object_get(requirement, "id")))
                return true;
    return false;
}

static bool has_any_arrival(const json_t *scenarios)
{
    json_t *scenario;
    size_t i;
    json_array_foreach (scenarios, i, scenario)
        if (result_status_of(scenario) != RESULT_SKIPPED && !shared_failure(scenario))
            return true;
    return false;
}

void digest_write(GString *out, const json_t *results)
{
    const json_t *scenarios = json_object_get(results, "scenarios");
    json_t *requirement;
    size_t i;
    write_folded(out, scenarios);
    write_fields(out, results);
    /* If nothing ever arrived, that is all there is to say. */
    json_array_foreach (has_any_arrival(scenarios) ? json_object_get(results, "requirements") : NULL, i,
                        requirement)
        if (has_own_failure(requirement, scenarios))
            g_string_append_printf(out, "Not met: %s: %s\n", json_text_or(requirement, "id", ""),
                                   json_text_or(requirement, "text", ""));
}
