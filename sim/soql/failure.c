/* The errors of SOQL that point into the text. */
#include "sim/soql/parser.h"

#include <string.h>

#define SEE_DESCRIBE "Please reference your WSDL or the describe call for the appropriate names."

/* Assumption: the excerpt is the whole words within this many bytes, which fits the errors observed. */
enum { EXCERPT_REACH = 30 };

static const char *excerpt_start(const char *line, const char *at)
{
    const char *start = at - MIN(EXCERPT_REACH, at - line);
    while (start > line && start[-1] != ' ')
        start--;
    return start;
}

static const char *excerpt_end(const char *at)
{
    const char *end = at + MIN(EXCERPT_REACH, strcspn(at, "\r\n"));
    return end + strcspn(end, " \r\n");
}

bool soql_fail_at(GError **error, enum sf_code code, const char *text, size_t at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    int row = 1;
    const char *line = text;
    const char *place = text + at;
    for (const char *p = text; p < place; p++) {
        if (*p == '\n') {
            row++;
            line = p + 1;
        }
    }
    const char *start = excerpt_start(line, place);
    return sf_fail(error, code, "\n%.*s\n%*s^\nERROR at Row:%d:Column:%ld\n%s",
                   (int)(excerpt_end(place) - start), start, (int)g_utf8_pointer_to_offset(start, place), "",
                   row, g_utf8_pointer_to_offset(line, place) + 1, message);
}

bool soql_fail_no_object(GError **error, const char *text, size_t at, const char *object)
{
    if (sf_feature_of_object(object))
        return sf_not_simulated(error, sf_feature_of_object(object));
    return soql_fail_at(
        error, SF_INVALID_TYPE, text, at,
        "sObject type '%s' is not supported. If you are attempting to use a custom object, be "
        "sure to append the '__c' after the entity name. " SEE_DESCRIBE,
        object);
}

bool soql_fail_no_column(GError **error, const char *text, size_t at, const char *column, const char *entity)
{
    return soql_fail_at(error, SF_INVALID_FIELD, text, at,
                        "No such column '%s' on entity '%s'. If you are attempting to use a custom field, be "
                        "sure to append the '__c' after the custom field name. " SEE_DESCRIBE,
                        column, entity);
}

bool soql_fail_no_relationship(GError **error, const char *text, size_t at, const char *relationship,
                               const char *place)
{
    return soql_fail_at(
        error, SF_INVALID_FIELD, text, at,
        "Didn't understand relationship '%s' in %s. If you are attempting to use a custom "
        "relationship, be sure to append the '__r' after the custom relationship name. " SEE_DESCRIBE,
        relationship, place);
}
