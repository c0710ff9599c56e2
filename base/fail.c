#include "base/fail.h"

#include <stdint.h>
#include <string.h>

enum { NEAREST_MAX_LENGTH = 127 };

GQuark fail_domain(void)
{
    return g_quark_from_static_string("orgsim");
}

bool fail(GError **error, enum fail_kind kind, const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        g_propagate_error(error, g_error_new_valist(FAIL_DOMAIN, (int)kind, format, arguments));
        va_end(arguments);
    }
    return false;
}

enum fail_kind fail_kind_of(const GError *error)
{
    return error->domain == FAIL_DOMAIN ? (enum fail_kind)error->code : FAIL_HARNESS;
}

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

size_t fail_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, NEAREST_MAX_LENGTH), b_length = strnlen(b, NEAREST_MAX_LENGTH);
    size_t rows[3][NEAREST_MAX_LENGTH + 1] = {{0}};

    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replace = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
            row[j] = MIN(replace, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

const char *fail_nearest(const char *name, const char *const *candidates)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;

    for (; candidates && *candidates; candidates++) {
        size_t distance = 2 * fail_distance(name, *candidates);
        /* A name cut short, such as Tier for Tier__c, is nearer than its count of edits says. */
        if (strlen(name) >= 3 && g_ascii_strncasecmp(name, *candidates, strlen(name)) == 0)
            distance = MIN(distance, 3);
        if (distance < least) {
            least = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

static bool is_part(const char *part, const char *whole)
{
    return strlen(part) >= 3 && strcasestr(whole, part);
}

const char *fail_likeliest(const char *name, const char *const *candidates)
{
    const char *nearest = fail_nearest(name, candidates);
    if (!nearest || is_part(name, nearest) || is_part(nearest, name))
        return nearest;
    return 2 * fail_distance(name, nearest) <= strnlen(name, NEAREST_MAX_LENGTH) ? nearest : NULL;
}
