/* The sender's log: the journal entries that an operator needs, one line each on standard error. */
#pragma once

#include "base/journal.h"

journal_listener send_log_entry;
