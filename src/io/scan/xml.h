/* What the readers of XML share. */
#ifndef STARCELL_IO_SCAN_XML_H
#define STARCELL_IO_SCAN_XML_H

#include <expat.h>
#include <string.h>

/* Empty if the element lacks it. */
static inline const char *xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return "";
}

/* Compares without the prefix of a namespace. */
static inline int xml_is(const char *element, const char *name)
{
    const char *colon = strrchr(element, ':');
    return strcmp(colon ? colon + 1 : element, name) == 0;
}

#endif
