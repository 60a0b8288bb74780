/* GitHub's answers, cut down to what a model needs. */
#ifndef OCL_TOOLS_WEB_GITHUB_VIEWS_H
#define OCL_TOOLS_WEB_GITHUB_VIEWS_H

#include "engine/wire/github/request.h"
#include "stdlib/base/json_reader.h"

void github_view(struct buf *out, enum github_operation operation, struct json_object *answer);

#endif
