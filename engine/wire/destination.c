#include "engine/wire/destination.h"

RECORD(destination, FIELD(destination, channel), FIELD(destination, account),
       FIELD(destination, chat), FIELD(destination, thread), FIELD(destination, reply_to));
