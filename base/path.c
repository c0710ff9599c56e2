#include "base/path.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

char *path_real(const char *path)
{
    char *real = realpath(path, NULL);
    return real ? real : g_canonicalize_filename(path, NULL);
}

char *path_between(const char *from, const char *to)
{
    g_autofree char *whole_from = g_canonicalize_filename(from, NULL);
    g_autofree char *whole_to = g_canonicalize_filename(to, NULL);
    g_auto(GStrv) ups = g_strsplit(whole_from, "/", 0);
    g_auto(GStrv) downs = g_strsplit(whole_to, "/", 0);
    size_t common = 0;
    while (ups[common] && g_strcmp0(ups[common], downs[common]) == 0)
        common++;
    GString *path = g_string_new(NULL);
    for (size_t i = common; ups[i]; i++)
        g_string_append(path, *ups[i] ? "../" : "");
    g_autofree char *rest = g_strjoinv("/", downs + common);
    return g_string_free(g_string_append(path, *rest ? rest : "."), false);
}
