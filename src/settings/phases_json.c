/* material.phases, to and from JSON. */
#include "settings/key_json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 64 };
enum { LABEL, YOUNG_MODULUS, POISSON_RATIO, CONDUCTIVITY, THERMAL_EXPANSION, YIELD_STRENGTH };

/* Beyond this, float32 and the rounding of the solves lose the softer phase. */
static const double MOST_CONTRAST = 1e12;
/* Results give a label with 15 digits. */
static const double LABEL_ROUNDING = 1e-14;

#define MEMBER(name) #name, offsetof(struct phase_material, name)
const struct phase_member phase_members[] = {
    [LABEL] = {MEMBER(label), {-INFINITY, INFINITY, true, true}, "a number, as the scan stores it", true},
    [YOUNG_MODULUS] = {MEMBER(young_modulus), {0, INFINITY, false, true}, "a number > 0, or 0 for empty space", true},
    [POISSON_RATIO] = {MEMBER(poisson_ratio), {-1, 0.5, true, true}, "a number in (-1, 0.5)", false},
    [CONDUCTIVITY] = {MEMBER(conductivity), {0, INFINITY, false, true}, "a number >= 0", false},
    [THERMAL_EXPANSION] = {MEMBER(thermal_expansion), {-INFINITY, INFINITY, true, true}, "a number", false},
    [YIELD_STRENGTH] = {MEMBER(yield_strength), {0, INFINITY, true, true}, "a number > 0", false},
    {0}};

static double value_of(const struct phase_material *phase, const struct phase_member *member)
{
    return *(const double *)((const char *)phase + member->offset);
}

static int read_member(const json_t *object, const char *phase_name, const struct phase_member *member, double *number)
{
    char name[2 * NAME_SIZE];
    (void)snprintf(name, sizeof name, "%s.%s", phase_name, member->name);
    const json_t *value = json_object_get(object, member->name);
    *number = json_is_number(value) ? json_number_value(value) : NAN;
    if (!member->is_required && (!value || json_is_null(value)))
        return STARCELL_OK;
    if (!range_holds(member->range, *number))
        return fail_value(name, value, member->allowed);
    return *number == 0 || member == &phase_members[LABEL] ? STARCELL_OK : check_magnitude(name, value);
}

static int read_phase(json_t *object, const char *name, struct phase_material *phase)
{
    if (!json_is_object(object))
        return fail_value(name, object, "an object with label, young_modulus and poisson_ratio");
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach(object, key, value)
    {
        const struct phase_member *member = phase_members;
        while (member->name && strcmp(member->name, key) != 0)
            member++;
        if (!member->name)
            return fail(STARCELL_ERR_ARGUMENT,
                        "unknown key %s.%s; a phase allows label, young_modulus, poisson_ratio, conductivity, "
                        "thermal_expansion and yield_strength",
                        name, key);
    }
    for (const struct phase_member *member = phase_members; member->name; member++)
        TRY(read_member(object, name, member, (double *)((char *)phase + member->offset)));
    if (!phase_is_empty(phase) && isnan(phase->poisson_ratio))
        return fail(STARCELL_ERR_ARGUMENT, "%s.poisson_ratio is missing; only an empty phase needs none", name);
    return STARCELL_OK;
}

/* A default for the others would give a wrong tensor without a word. */
static int check_all_or_none(const struct phases *phases, const struct phase_member *member)
{
    int having = -1, lacking = -1;
    for (int p = phases->count - 1; p >= 0; p--)
        if (!isnan(value_of(&phases->at[p], member)))
            having = phase_is_empty(&phases->at[p]) && value_of(&phases->at[p], member) == 0 ? having : p;
        else if (!phase_is_empty(&phases->at[p]))
            lacking = p;
    if (having >= 0 && lacking >= 0)
        return fail(STARCELL_ERR_ARGUMENT,
                    "material.phases[%d] has a %s, but material.phases[%d] has none; give one for every phase that is "
                    "not empty, or for none",
                    having, member->name, lacking);
    return STARCELL_OK;
}

static int check_contrast(const struct phases *phases, const struct phase_member *member)
{
    double least = NAN, most = NAN;
    for (const struct phase_material *phase = phases->at; phase < phases->at + phases->count; phase++) {
        least = value_of(phase, member) > 0 ? fmin(least, value_of(phase, member)) : least;
        most = value_of(phase, member) > 0 || !phase_is_empty(phase) || member->is_required
                   ? fmax(most, value_of(phase, member))
                   : most;
    }
    if (most == 0)
        return fail(STARCELL_ERR_ARGUMENT, "every %s in material.phases is 0; at least one must not be", member->name);
    if (most > MOST_CONTRAST * least)
        return fail(STARCELL_ERR_ARGUMENT,
                    "material.phases has a %s of %g beside one of %g; they may differ by a factor of %g, and 0 stands "
                    "for anything less",
                    member->name, least, most, MOST_CONTRAST);
    return STARCELL_OK;
}

int phases_from_json(const json_t *list, struct phases *phases)
{
    memset(phases, 0, sizeof *phases);
    phases->count = (int)json_array_size(list);
    for (int p = 0; p < phases->count; p++) {
        char name[NAME_SIZE];
        (void)snprintf(name, sizeof name, "material.phases[%d]", p);
        TRY(read_phase(json_array_get(list, (size_t)p), name, &phases->at[p]));
        for (int earlier = 0; earlier < p; earlier++)
            if (fabs(phases->at[earlier].label - phases->at[p].label) <= LABEL_ROUNDING * fabs(phases->at[p].label))
                return fail(STARCELL_ERR_ARGUMENT,
                            "%s has the label %.15g, as material.phases[%d] has; list each label once", name,
                            phases->at[p].label, earlier);
    }
    TRY(check_all_or_none(phases, &phase_members[CONDUCTIVITY]));
    TRY(check_all_or_none(phases, &phase_members[THERMAL_EXPANSION]));
    TRY(check_contrast(phases, &phase_members[YOUNG_MODULUS]));
    return check_contrast(phases, &phase_members[CONDUCTIVITY]);
}

static json_t *phase_to_json(const struct phase_material *phase)
{
    json_t *object = json_object();
    for (const struct phase_member *member = phase_members; member->name; member++) {
        const double value = value_of(phase, member);
        const bool is_whole = member == &phase_members[LABEL] && value == floor(value) && fabs(value) < 0x1p53;
        if (!isnan(value) && json_object_set_new(object, member->name,
                                                 is_whole ? json_integer((json_int_t)value) : json_real(value)) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

json_t *phases_to_json(const struct phases *phases)
{
    json_t *list = json_array();
    for (int p = 0; p < phases->count; p++) {
        if (json_array_append_new(list, phase_to_json(&phases->at[p])) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}
