#include "engine/tools/web/github/views.h"

#include "engine/text/base64.h"
#include "stdlib/base/unicode.h"

/* In a form, {a.b} is a member of the item, or of each item of a list. What stands between < and >
 * is left out if its member is empty. */
struct view {
    const char *item; /* of a list */
    const char *whole;
    void (*add_more)(struct buf *out, struct json_object *whole);
};

static void add_content(struct buf *out, struct json_object *file)
{
    AUTO(buf_release) struct buf content = {0};
    if (str_is(json_get_str(file, "encoding"), "none"))
        buf_add(out, STR("(too large for GitHub to send)"));
    else if (base64_decode(&content, json_get_str(file, "content")) &&
             utf8_valid(buf_str(&content)) && !str_contains(buf_str(&content), STR("\0")))
        buf_add(out, buf_str(&content));
    else
        buf_add(out, STR("(not text)"));
}

#define ISSUE_LINE                                                                                 \
    "#{number} {title} ({state}<, draft: {draft}><, merged {merged_at}>, by {user.login}"          \
    "<, labels: {labels.name}><, comments: {comments}>) {html_url}\n"

static const struct view issues_view = {.item = ISSUE_LINE};
static const struct view issue_view = {
    .whole = ISSUE_LINE "Opened {created_at}< and assigned to {assignees.login}>\n"
                        "<From {head.label}>< at {head.sha}>< into {base.ref}\n>\n{body}",
};
static const struct view comments_view = {
    .item = "{user.login}, {created_at}{submitted_at}<, {state}><, on {path}><:{line}>\n{body}\n\n",
};
static const struct view changes_view = {
    .item = "{filename} ({status}<, +{additions}><, -{deletions}>)\n<{patch}\n>\n",
};
static const struct view branches_view = {.item = "{name} {commit.sha}\n"};
static const struct view file_view = {
    .item = "{type} {path}< ({size} bytes)>\n",
    .whole = "{type} {path}, sha {sha}\n\n",
    .add_more = add_content,
};
static const struct view code_view = {.item = "{repository.full_name}: {path}\n"};
static const struct view repositories_view = {
    .item = "{full_name}<, {language}><, {stargazers_count} stars><: {description}>\n",
};
static const struct view receipt_view = {
    .whole = "Done.< #{number}>< {html_url}>< {ref}>< {commit.html_url}>< File sha: {content.sha}>",
};

static const struct view *const views[] = {
#define OPERATION(name, method, path, values, view) &view##_view,
#include "engine/wire/github/operations.def"
#undef OPERATION
};

static void add_member(struct buf *out, struct json_object *value, struct str path)
{
    if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < json_count(value); i++) {
            buf_add(out, i ? STR(", ") : STR(""));
            add_member(out, json_at(value, i), path);
        }
    } else if (path.len) {
        struct str name;
        str_cut(path, '.', &name, &path);
        AUTO(str_free) struct str key = str_clone(name);
        add_member(out, json_get(value, key.ptr), path);
    } else if (json_object_get_boolean(value)) {
        buf_add(out, str_from(json_object_get_string(value)));
    }
}

static void add_form(struct buf *out, struct str form, struct json_object *item)
{
    size_t optional_start = 0;
    bool filled = false;
    while (form.len) {
        struct str path;
        size_t before = out->len;
        if (str_consume(&form, STR("{"))) {
            str_cut(form, '}', &path, &form);
            add_member(out, item, path);
            filled = out->len > before;
        } else if (str_consume(&form, STR("<"))) {
            optional_start = before;
        } else if (str_consume(&form, STR(">"))) {
            buf_truncate(out, filled ? before : optional_start);
        } else {
            buf_add_char(out, form.ptr[0]);
            form = str_skip(form, 1);
        }
    }
}

void github_view(struct buf *out, enum github_operation operation, struct json_object *answer)
{
    const struct view *view = views[operation];
    struct json_object *found = json_get(answer, "items");
    struct json_object *list = found ? found : answer;
    if (!json_object_is_type(list, json_type_array)) {
        add_form(out, str_from(view->whole), answer);
        if (view->add_more)
            view->add_more(out, answer);
        return;
    }
    add_form(out, STR("<{total_count} found\n><The search was cut short: {incomplete_results}\n>"),
             found ? answer : NULL);
    for (size_t i = 0; i < json_count(list); i++)
        add_form(out, str_from(view->item), json_at(list, i));
    if (!json_count(list))
        buf_add(out, STR("(none)"));
}
