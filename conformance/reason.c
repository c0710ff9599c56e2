#include "conformance/reason.h"

#include "base/json_text.h"
#include "conformance/expect/expect.h"
#include "sim/faults/faults.h"
#include "sim/org.h"

struct reason_mask {
    const char *pattern, *replacement;
};

static const struct reason_mask varying[] = {
    /* Places, which have the path as it was typed. */
    {"^.*?:\\d+:\\d+: (?!\\d+:)", ""},
    {"\\S+:\\d+:\\d+: ", ""},
    /* What a list or a mapping holds, which the path of the mismatch stands for. */
    {"(a list of \\d+): \\[.*?(?=, got |$)", "\\1"},
    {"\\bgot \\{.*", "got a mapping"},
    /* The word at which a long value was cut. */
    {"[\\w.:/+!=-]*\\.\\.\\.", "..."},
    /* Times, UUIDs, ports, and IDs, tokens and timestamps. */
    {"\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(Z|[+-]\\d\\d:?\\d\\d)?", "*"},
    {"[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}", "*"},
    {"(localhost|\\d+\\.\\d+\\.\\d+\\.\\d+|\\]):\\d+", "\\1:*"},
    {"\\b00D\\w+![\\w.]+|\\b(?=[[:alpha:]]*\\d)[[:alnum:]]{15,}\\b|\\b\\d{10,}\\b", "*"},
    /* The checker's findings tell these better. */
    {"^(expect standard|at the end, \\S+ is not met):.*", "\\1"},
    {"^\\d+ .* ended lost or pending, .*", "something ended lost or pending"},
    {"^expect ", ""},
    /* A reason must fit on a line of a file. */
    {"[\\p{Cc}\\p{Zl}\\p{Zp}]", " "},
    {0},
};

/* Where timing can differ between runs, so can every count and value. */
static const struct reason_mask timed[] = {
    {".*\\bafter \\S+, (\\S+) has \\d+ subscribers.*", "\\1 has too few subscribers"},
    {"^(\\w+: )?Time ran out: (.*) within \\d.*", "\\2 in time"},
    {"(:? expected\\b| \\d|[,.] | [\"(]).*", ""},
    {0},
};

/* Damage does not depend on timing, but the values that show it are long. */
static const struct reason_mask damage[] = {
    {": the org sent .*", ""},
    {"(?<= )\\d+\\b", "*"},
    {0},
};

static void apply_masks(char **text, const struct reason_mask *masks)
{
    for (; masks->pattern; masks++) {
        g_autoptr(GRegex) regex = g_regex_new(masks->pattern, G_REGEX_DOTALL, 0, NULL);
        g_autofree char *before = *text;
        *text = g_regex_replace(regex, before, -1, 0, masks->replacement, 0, NULL);
        if (!*text)
            *text = g_steal_pointer(&before);
    }
}

/* Takes `part`. */
static void add_part(GPtrArray *parts, char *part)
{
    if (g_ptr_array_find_with_equal_func(parts, g_strstrip(part), g_str_equal, NULL))
        g_free(part);
    else
        g_ptr_array_add(parts, part);
}

/* Such as "expect 2" for the second `expect`, which other steps around it do not change. */
static char *name_step(const struct result *result)
{
    if (!result->failed_step)
        return g_strdup("end");
    const struct step *kind = step_of(result->failed_step);
    unsigned number = 0;
    node_foreach (node_get(result->scenario->root, "steps"), step) {
        number += step_of(step->value) == kind;
        if (step->value == result->failed_step)
            break;
    }
    return g_strdup_printf("%s %u", kind->key.name, number);
}

/* The first line says what is wrong, except that damage has a line for each field. */
static void add_message(GPtrArray *parts, const char *step, const char *message, bool is_repeatable)
{
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_auto(GStrv) lines = g_strsplit_set(valid, "\r\n", 0);
    bool tells_damage = lines[0] && strstr(lines[0], "expect contents: ");
    for (size_t i = 0; lines[i] && (i == 0 || (tells_damage && g_ascii_isgraph(*lines[i]))); i++) {
        apply_masks(&lines[i], varying);
        if (tells_damage || !is_repeatable)
            apply_masks(&lines[i], tells_damage ? damage : timed);
        add_part(parts, g_strdup_printf("%s: %s", step, lines[i]));
    }
}

static bool is_stall(const json_t *finding)
{
    return g_str_equal(json_text_or(finding, "kind", ""), finding_names[FINDING_STALL]);
}

static bool is_breach(const json_t *finding)
{
    return g_str_equal(json_text_or(finding, "verdict", ""), "fail");
}

static int compare_parts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_findings(GPtrArray *parts, const json_t *findings, bool is_repeatable)
{
    bool has_lasting_fault = false;
    json_t *finding;
    size_t i;
    json_array_foreach (findings, i, finding)
        has_lasting_fault |= is_breach(finding) && !is_stall(finding);
    /* Each channel has findings of its own, which are added up. */
    g_autoptr(json_t) counts = json_object();
    json_array_foreach (findings, i, finding) {
        /* What was still on its way when another fault ended the run is a matter of speed. */
        bool is_chance = !is_repeatable && has_lasting_fault && is_stall(finding);
        if (!is_breach(finding) || is_chance)
            continue;
        const char *kind = json_text_or(finding, "kind", ""), *cause = json_text_or(finding, "key", kind);
        g_autofree char *name =
            g_str_equal(kind, cause) ? g_strdup(kind) : g_strdup_printf("%s (%s)", kind, cause);
        json_object_set_new(counts, name,
                            json_integer(json_integer_value(json_object_get(counts, name)) +
                                         json_integer_value(json_object_get(finding, "count"))));
    }
    g_autoptr(GPtrArray) told = g_ptr_array_new();
    const char *name;
    json_t *count;
    json_object_foreach (counts, name, count)
        g_ptr_array_add(told, is_repeatable ? g_strdup_printf("%" JSON_INTEGER_FORMAT " %s",
                                                              json_integer_value(count), name)
                                            : g_strdup(name));
    g_ptr_array_sort(told, compare_parts);
    g_ptr_array_extend(parts, told, NULL, NULL);
}

/* The failure names only the first fault that never fired. */
static void add_unfired_faults(GPtrArray *parts, const struct faults *faults)
{
    if (!faults_unfired(faults, 1))
        return;
    GString *part = g_string_new("nor did those at");
    const struct node *fault;
    for (size_t i = 1; (fault = faults_unfired(faults, i)); i++)
        g_string_append_printf(part, "%s %s", i > 1 ? "," : "", node_text(fault, "at", ""));
    add_part(parts, g_string_free(part, false));
}

char *reason_describe(const struct result *result, const char *message, struct step_context *context)
{
    /* Only the built-in sender does the same in every run, and only unless the seed draws the latency. */
    bool is_repeatable = context->subject->type == &builtin_subject &&
                         !node_is(node_get(context->world->org->definition, "latency"), NODE_MAP);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(0, g_free, true);
    g_autofree char *step = name_step(result);
    add_message(parts, step, message, is_repeatable);
    /* A step stops at its first check that fails, which must not hide the others. */
    if (is_repeatable && node_get(result->failed_step, "expect")) {
        g_auto(GStrv) mismatches = expect_list_mismatches(context, result->failed_step);
        for (char **mismatch = mismatches; *mismatch; mismatch++)
            add_message(parts, step, *mismatch, is_repeatable);
    }
    if (is_repeatable && result->missed_trouble)
        add_unfired_faults(parts, context->world->org->faults);
    add_findings(parts, json_object_get(result->details, "findings"), is_repeatable);
    if (json_object_get(result->details, "nothingArrived"))
        add_part(parts, g_strdup("nothing arrived"));
    if (json_object_get(result->details, "crashLoop"))
        add_part(parts, g_strdup("crash loop"));
    return g_strjoinv("; ", (char **)parts->pdata);
}
