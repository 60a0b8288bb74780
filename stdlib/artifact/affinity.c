#include "stdlib/artifact/affinity.h"

#include <ctype.h>

RECORD(affinity, FIELD(affinity, pinned), FIELD(affinity, node), FIELD(affinity, shared_files));

bool node_name_check(struct str name, struct error *error)
{
    bool plain = name.len && name.len <= NODE_NAME_MAX_BYTES;
    for (size_t i = 0; i < name.len; i++)
        plain &= isalnum((unsigned char)name.ptr[i]) ||
                 str_contains(STR("._-"), (struct str){name.ptr + i, 1});
    return plain || error_set(error, "a node's name is 1 to %d letters, digits, '.', '_' and '-'",
                              NODE_NAME_MAX_BYTES);
}
