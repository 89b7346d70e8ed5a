#include "io/toml.h"

/* toml++ 3.3 asserts, or with NDEBUG assumes, things that a broken file can violate; it reports them a step later. */
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <cmath>
#include <cstdio>
#include <memory>

namespace
{

/* toml++ recurses once for each dot of a key, without a limit. 128 load cases have fewer than 2500 dots. */
constexpr int MAX_DOTS = 10000;

using owned_json = std::unique_ptr<json_t, void (*)(json_t *)>;

owned_json own(json_t *value)
{
    if (!value)
        throw std::bad_alloc();
    return {value, json_decref};
}

owned_json convert_scalar(const toml::node &node)
{
    if (const auto *text = node.as_string()) {
        if (text->get().find('\0') != std::string::npos)
            throw toml::parse_error("a string may not hold a zero character", node.source());
        return own(json_string(text->get().c_str()));
    }
    if (const auto *integer = node.as_integer())
        return own(json_integer(integer->get()));
    if (const auto *flag = node.as_boolean())
        return own(json_boolean(flag->get()));
    const auto *real = node.as_floating_point();
    if (!real)
        throw toml::parse_error("no key takes a date or a time; put a name in quotes", node.source());
    if (!std::isfinite(real->get()))
        throw toml::parse_error("numbers must be finite; leave a key out for its default", node.source());
    return own(json_real(real->get()));
}

owned_json convert(const toml::node &node, int depth)
{
    if (node.is_value())
        return convert_scalar(node);
    if (depth > MAX_NESTING)
        throw toml::parse_error(("values nest more than " + std::to_string(MAX_NESTING) + " deep").c_str(),
                                node.source());
    owned_json value = own(node.is_table() ? json_object() : json_array());
    int failures = 0;
    if (const auto *table = node.as_table()) {
        for (const auto &[key, member] : *table) {
            if (key.str().find('\0') != std::string_view::npos)
                throw toml::parse_error("a key may not hold a zero character", key.source());
            failures += json_object_set(value.get(), key.data(), convert(member, depth + 1).get());
        }
    } else {
        for (const toml::node &entry : *node.as_array())
            failures += json_array_append(value.get(), convert(entry, depth + 1).get());
    }
    if (failures)
        throw std::bad_alloc();
    return value;
}

void limit_dots(std::string_view text)
{
    toml::source_position place{1, 1};
    int dots = 0;
    for (const char letter : text) {
        if (letter == '.' && ++dots > MAX_DOTS)
            throw toml::parse_error(("a control has at most " + std::to_string(MAX_DOTS) + " dots").c_str(), place);
        place = letter == '\n' ? toml::source_position{place.line + 1, 1}
                               : toml::source_position{place.line, place.column + 1};
    }
}

void describe(json_error_t *error, toml::source_position place, const char *text)
{
    error->line = static_cast<int>(place.line);
    error->column = static_cast<int>(place.column);
    (void)std::snprintf(error->text, sizeof error->text, "%s", text);
}

} // namespace

json_t *toml_load(const char *text, size_t size, json_error_t *error)
{
    try {
        limit_dots({text, size});
        return convert(toml::parse(std::string_view{text, size}), 1).release();
    } catch (const toml::parse_error &failure) {
        describe(error, failure.source().begin, failure.what());
    } catch (const std::exception &failure) {
        describe(error, {1, 1}, failure.what());
    }
    return nullptr;
}
