/* Functions of text. Places and lengths count characters, from 1. */
#include "sim/formula/term.h"
#include "wire/record_id.h"

#include <math.h>
#include <string.h>

static const char *text_at(const struct function_call *call, size_t index)
{
    return call->args[index].text;
}

static glong length_of(const char *text)
{
    return g_utf8_strlen(text, -1);
}

static struct datum keep(const struct function_call *call, char *text)
{
    return evaluation_keep(call->evaluation, text);
}

static struct datum run_join(const struct function_call *call)
{
    return keep(call, g_strconcat(text_at(call, 0), text_at(call, 1), NULL));
}

/* Both numbers may lie outside the text. */
static char *slice(const char *text, double start, double count)
{
    double length = (double)length_of(text);
    start = CLAMP(trunc(start), 0, length);
    return g_utf8_substring(text, (glong)start, (glong)(start + CLAMP(count, 0, length - start)));
}

static struct datum run_left(const struct function_call *call)
{
    return keep(call, slice(text_at(call, 0), 0, call->args[1].number));
}

static struct datum run_right(const struct function_call *call)
{
    double count = trunc(call->args[1].number);
    return keep(call, slice(text_at(call, 0), (double)length_of(text_at(call, 0)) - count, count));
}

static struct datum run_mid(const struct function_call *call)
{
    return keep(call, slice(text_at(call, 0), call->args[1].number - 1, call->args[2].number));
}

static struct datum run_len(const struct function_call *call)
{
    return NUMBER_DATUM(length_of(text_at(call, 0)));
}

static struct datum run_lower(const struct function_call *call)
{
    return keep(call, g_utf8_strdown(text_at(call, 0), -1));
}

static struct datum run_upper(const struct function_call *call)
{
    return keep(call, g_utf8_strup(text_at(call, 0), -1));
}

static struct datum run_trim(const struct function_call *call)
{
    return keep(call, g_strstrip(g_strdup(text_at(call, 0))));
}

static struct datum run_reverse(const struct function_call *call)
{
    return keep(call, g_utf8_strreverse(text_at(call, 0), -1));
}

/* Each run of letters and digits is a word. */
static struct datum run_init_cap(const struct function_call *call)
{
    GString *out = g_string_new(NULL);
    bool in_word = false;
    for (const char *at = text_at(call, 0); *at; at = g_utf8_next_char(at)) {
        gunichar each = g_utf8_get_char(at);
        g_string_append_unichar(out, in_word ? g_unichar_tolower(each) : g_unichar_toupper(each));
        in_word = g_unichar_isalnum(each);
    }
    return keep(call, g_string_free(out, false));
}

static struct datum run_ascii(const struct function_call *call)
{
    return *text_at(call, 0) ? NUMBER_DATUM(g_utf8_get_char(text_at(call, 0))) : NULL_DATUM;
}

static struct datum run_chr(const struct function_call *call)
{
    gunichar code = (gunichar)CLAMP(call->args[0].number, 0, G_MAXINT32);
    return code && g_unichar_validate(code) ? keep(call, g_ucs4_to_utf8(&code, 1, NULL, NULL, NULL))
                                            : NULL_DATUM;
}

static struct datum run_server_url(const struct function_call *call)
{
    return keep(call, g_strdup_printf("%s%.*s", text_at(call, 0), RECORD_ID_SHORT_LENGTH,
                                      call->evaluation->host->org_id));
}

/* Unlike with CONTAINS, it is unknown what a blank text begins with. */
static struct datum run_begins(const struct function_call *call)
{
    if (!*text_at(call, 0) && *text_at(call, 1))
        return NULL_DATUM;
    return NUMBER_DATUM(g_str_has_prefix(text_at(call, 0), text_at(call, 1)));
}

static struct datum run_contains(const struct function_call *call)
{
    return NUMBER_DATUM(strstr(text_at(call, 0), text_at(call, 1)) != NULL);
}

static struct datum run_find(const struct function_call *call)
{
    const char *sought = text_at(call, 0), *text = text_at(call, 1);
    double start = call->term->arg_count > 2 ? call->args[2].number : 1;
    if (!*sought || start < 1 || start > (double)length_of(text))
        return NUMBER_DATUM(0);
    const char *found = strstr(g_utf8_offset_to_pointer(text, (glong)start - 1), sought);
    return NUMBER_DATUM(found ? g_utf8_pointer_to_offset(text, found) + 1 : 0);
}

static struct datum run_substitute(const struct function_call *call)
{
    const char *text = text_at(call, 0), *old = text_at(call, 1);
    GString *out = g_string_new(NULL);
    for (const char *found;
         *old && (found = strstr(text, old)) && evaluation_has_room(call->evaluation, (double)out->len);
         text = found + strlen(old))
        g_string_append(g_string_append_len(out, text, found - text), text_at(call, 2));
    return keep(call, g_string_free(g_string_append(out, text), false));
}

static struct datum run_pad(const struct function_call *call)
{
    const char *text = text_at(call, 0), *pad = call->term->arg_count > 2 ? text_at(call, 2) : " ";
    double missing = trunc(call->args[1].number) - (double)length_of(text);
    if (missing <= 0 || !*text || !*pad)
        return run_left(call);
    if (!evaluation_has_room(call->evaluation, missing))
        return NULL_DATUM;
    GString *out = g_string_new(NULL);
    const char *next = pad;
    for (glong i = 0; i < (glong)missing; i++) {
        g_string_append_unichar(out, g_utf8_get_char(next));
        next = *g_utf8_next_char(next) ? g_utf8_next_char(next) : pad;
    }
    bool is_left = call->term->function->name[0] == 'L';
    return keep(call, g_string_free(g_string_insert(out, is_left ? -1 : 0, text), false));
}

static struct datum run_same(const struct function_call *call)
{
    return call->args[0];
}

/* Salesforce writes a half as ".5", unless it stands in the formula as a bare number. */
static struct datum run_number_text(const struct function_call *call)
{
    enum { DIGITS = 15, MOST_DECIMALS = 38 };
    double number = number_tidy(call->args[0].number) + 0.0;
    int decimals = number == trunc(number) ? 0 : DIGITS - 1 - (int)floor(log10(fabs(number)));
    char *text = g_strdup_printf("%.*f", CLAMP(decimals, 0, MOST_DECIMALS), number);
    char *end = text + strlen(text);
    while (decimals > 0 && end[-1] == '0')
        *--end = '\0';
    char *first = text + (*text == '-');
    const struct term *given = call->term->args[0];
    bool is_literal = !given->function && !given->read.field;
    if (g_str_has_prefix(first, "0.") && !is_literal)
        memmove(first, first + 1, strlen(first));
    return keep(call, text);
}

static bool read_number(const char *text, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return *text && !*end && !text[strspn(text, G_CSET_DIGITS "+-.eE")];
}

static struct datum run_value(const struct function_call *call)
{
    double number = 0;
    if (!*text_at(call, 0))
        return NULL_DATUM;
    return read_number(text_at(call, 0), &number) ? NUMBER_DATUM(number) : evaluation_fail(call->evaluation);
}

static struct datum run_is_number(const struct function_call *call)
{
    double number = 0;
    return NUMBER_DATUM(read_number(text_at(call, 0), &number));
}

/* Unlike `=`, this and INCLUDES ignore case. */
static struct datum run_is_pick_value(const struct function_call *call)
{
    g_autofree char *chosen = g_utf8_casefold(text_at(call, 0), -1);
    g_autofree char *sought = g_utf8_casefold(text_at(call, 1), -1);
    return NUMBER_DATUM(g_str_equal(chosen, sought));
}

static struct datum run_includes(const struct function_call *call)
{
    g_autofree char *all = g_utf8_casefold(text_at(call, 0), -1);
    g_autofree char *sought = g_utf8_casefold(text_at(call, 1), -1);
    g_auto(GStrv) chosen = g_strsplit(all, ";", -1);
    return NUMBER_DATUM(g_strv_contains((const char *const *)chosen, sought));
}

static struct datum run_picklist_count(const struct function_call *call)
{
    g_auto(GStrv) chosen = g_strsplit(text_at(call, 0), ";", -1);
    return NUMBER_DATUM(g_strv_length(chosen));
}

static struct datum run_case_safe_id(const struct function_call *call)
{
    char id[RECORD_ID_SIZE];
    return record_id_parse(id, text_at(call, 0)) ? keep(call, g_strdup(id)) : call->args[0];
}

/* The whole text must match. A pattern that backtracks too far fails, as it does in Salesforce. Each match is
 * charged as text, which bounds how many of them one evaluation makes. */
static struct datum run_regex(const struct function_call *call)
{
    enum { COST_BYTES = FORMULA_MAX_TEXT_BYTES / 256 };
    call->evaluation->text_bytes += COST_BYTES;
    g_autofree char *pattern = g_strconcat("(*LIMIT_MATCH=1000000)(?:", text_at(call, 1), ")\\z", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GRegex) regex =
        evaluation_has_room(call->evaluation, 0) ? g_regex_new(pattern, G_REGEX_ANCHORED, 0, NULL) : NULL;
    bool matches = regex && g_regex_match_full(regex, text_at(call, 0), -1, 0, 0, NULL, &error);
    return !regex || error ? evaluation_fail(call->evaluation) : NUMBER_DATUM(matches);
}

/* Assumption: the HTML of a link and of an image, as the API gives it. */
static struct datum run_br(const struct function_call *call)
{
    return TEXT_DATUM("<br>");
}

static bool is_image(const struct term *term)
{
    return term->function && g_str_equal(term->function->name, "IMAGE");
}

static struct datum run_hyperlink(const struct function_call *call)
{
    g_autofree char *start = g_markup_printf_escaped("<a href=\"%s\" target=\"%s\">", text_at(call, 0),
                                                     call->term->arg_count > 2 ? text_at(call, 2) : "_blank");
    g_autofree char *shown = is_image(call->term->args[1]) ? g_strdup(text_at(call, 1))
                                                           : g_markup_escape_text(text_at(call, 1), -1);
    return keep(call, g_strconcat(start, shown, "</a>", NULL));
}

static struct datum run_image(const struct function_call *call)
{
    g_autofree char *start =
        g_markup_printf_escaped("<img src=\"%s\" alt=\"%s\"", text_at(call, 0), text_at(call, 1));
    if (call->term->arg_count < 4)
        return keep(call, g_strconcat(start, " border=\"0\"/>", NULL));
    return keep(call, g_strdup_printf("%s style=\"height:%.0fpx; width:%.0fpx;\" border=\"0\"/>", start,
                                      call->args[2].number, call->args[3].number));
}

const struct function text_functions[] = {
    {"&", "tt>t", run_join},
    {"+", "tt>t", run_join},
    {"LEFT", "tn>t", run_left},
    {"RIGHT", "tn>t", run_right},
    {"MID", "tnn>t", run_mid},
    {"LEN", "t>n", run_len},
    {"LOWER", "t?t>t", run_lower},
    {"UPPER", "t?t>t", run_upper},
    {"TRIM", "t>t", run_trim},
    {"REVERSE", "t>t", run_reverse},
    {"INITCAP", "t>t", run_init_cap},
    {"ASCII", "t>n", run_ascii},
    {"CHR", "n>t", run_chr},
    {"$Api", "t>t", run_server_url},
    {"BEGINS", "tt>b", run_begins},
    {"CONTAINS", "tt>b", run_contains},
    {"FIND", "tt?n>n", run_find},
    {"SUBSTITUTE", "ttt>t", run_substitute},
    {"LPAD", "tn?t>t", run_pad},
    {"RPAD", "tn?t>t", run_pad},
    {"TEXT", "t>t", run_same},
    {"TEXT", "n>t", run_number_text},
    {"VALUE", "t>n", run_value},
    {"ISNUMBER", "t>b", run_is_number},
    {"ISPICKVAL", "tt>b", run_is_pick_value},
    {"INCLUDES", "tt>b", run_includes},
    {"PICKLISTCOUNT", "t>n", run_picklist_count},
    {"CASESAFEID", "t>t", run_case_safe_id},
    {"REGEX", "tt>b", run_regex},
    {"BR", ">t", run_br},
    {"HYPERLINK", "tt?t>t", run_hyperlink},
    {"IMAGE", "tt?nn>t", run_image},
    {0},
};
