#include "wire/record_id.h"

#include <glib.h>
#include <string.h>

enum { GROUP_LENGTH = 5, GROUPS = 3, BASE = 62 };

static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
static const char suffixes[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345";

/* Stands where a real ID names its instance. It has both cases, so that a client which folds the
 * case of a 15-character ID fails here as it would in production. */
static const char instance[] = "Sm0";
#define SERIAL_START (RECORD_ID_PREFIX_LENGTH + sizeof instance - 1)

static void append_suffix(char id[RECORD_ID_SIZE])
{
    for (int group = 0; group < GROUPS; group++) {
        unsigned upper = 0;
        for (int i = 0; i < GROUP_LENGTH; i++)
            upper |= (unsigned)g_ascii_isupper(id[group * GROUP_LENGTH + i]) << i;
        id[RECORD_ID_SHORT_LENGTH + group] = suffixes[upper];
    }
    id[RECORD_ID_LENGTH] = '\0';
}

static bool restore_case(char id[RECORD_ID_SIZE], const char *suffix)
{
    for (int group = 0; group < GROUPS; group++) {
        const char *found = strchr(suffixes, g_ascii_toupper(suffix[group]));
        if (!found)
            return false;
        unsigned upper = (unsigned)(found - suffixes);
        for (int i = 0; i < GROUP_LENGTH; i++) {
            char *c = &id[group * GROUP_LENGTH + i];
            bool is_upper = upper & (1U << i);
            if (is_upper && !g_ascii_isalpha(*c))
                return false;
            *c = (char)(is_upper ? g_ascii_toupper(*c) : g_ascii_tolower(*c));
        }
    }
    return true;
}

void record_id_make(char id[RECORD_ID_SIZE], const char *prefix, uint64_t serial)
{
    memcpy(id, prefix, RECORD_ID_PREFIX_LENGTH);
    memcpy(id + RECORD_ID_PREFIX_LENGTH, instance, sizeof instance - 1);
    memset(id + SERIAL_START, '0', RECORD_ID_SHORT_LENGTH - SERIAL_START);
    for (size_t i = RECORD_ID_SHORT_LENGTH; serial && i-- > SERIAL_START; serial /= BASE)
        id[i] = digits[serial % BASE];
    append_suffix(id);
}

uint64_t record_id_serial(const char *id)
{
    if (strncmp(id + RECORD_ID_PREFIX_LENGTH, instance, sizeof instance - 1) != 0)
        return 0;
    uint64_t serial = 0;
    for (size_t i = SERIAL_START; i < RECORD_ID_SHORT_LENGTH; i++)
        serial = serial * BASE + (uint64_t)(strchr(digits, id[i]) - digits);
    return serial;
}

bool record_id_parse(char id[RECORD_ID_SIZE], const char *text)
{
    size_t length = 0;
    while (length <= RECORD_ID_LENGTH && g_ascii_isalnum(text[length]))
        length++;
    if (text[length] || (length != RECORD_ID_SHORT_LENGTH && length != RECORD_ID_LENGTH))
        return false;
    memmove(id, text, RECORD_ID_SHORT_LENGTH);
    if (length == RECORD_ID_LENGTH && !restore_case(id, text + RECORD_ID_SHORT_LENGTH))
        return false;
    append_suffix(id);
    return true;
}

bool record_id_has_wrong_suffix(const char *text)
{
    size_t length = 0, uppers = 0, lowers = 0;
    for (; g_ascii_isalnum(text[length]); length++) {
        uppers += g_ascii_isupper(text[length]);
        lowers += g_ascii_islower(text[length]);
    }
    if (length != RECORD_ID_LENGTH || text[length])
        return false;
    char id[RECORD_ID_SIZE];
    return !record_id_parse(id, text) || (uppers && lowers && memcmp(id, text, RECORD_ID_SHORT_LENGTH) != 0);
}
