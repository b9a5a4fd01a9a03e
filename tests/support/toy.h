/* A mock runtime with something in every table, for the screen's tests. */
#ifndef TESTS_SUPPORT_TOY_H
#define TESTS_SUPPORT_TOY_H

#include "tests/support/mock.h"
#include "tests/support/term.h"
#include "tests/support/test.h"

// clang-format off
#define TOY_HELLO \
    "{'gctop':1,'runtime':'toy','version':'2','pid':$,'name':'shop','glossary':{'full':'It ran out of room.'}," \
    "'columns':[{'table':'heaps','key':'toy.mail','label':'MAIL','help':'Letters waiting'}]}"
#define TOY_HEAPS \
    "'heaps':[{'id':'1','name':'middling','heap_bytes':2048,'gc_count':@30,'toy.mail':9}," \
    "{'id':'2','name':'largest','heap_bytes':1048576,'gc_count':@1,'toy.mail':0}," \
    "{'id':'3','name':'smallest','heap_bytes':10,'gc_count':@2,'toy.mail':4}]"
#define TOY_WITH(more) \
    "{'uptime_ns':@1000000000," \
    "'gc':{'count':@33,'time_ns':@72000000,'pause_ns':@40000000,'concurrent_ns':@32000000,'max_ns':3000000," \
    "'pause_hist':[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,@30,0,@3]}," \
    "'reasons':[{'kind':'minor','reason':'young','count':@30,'time_ns':@2000000}," \
    "{'kind':'major','reason':'full','count':@3,'time_ns':@70000000}]," \
    "'phases':[{'name':'marking','group':'mark','stw':false,'count':@33,'time_ns':@32000000}," \
    "{'name':'sweeping','group':'sweep','stw':true,'count':@33,'time_ns':@40000000}]," \
    "'recent':[{'seq':@1,'at_ns':@1000000000,'kind':'major','reason':'full','heap':'2','time_ns':3000000,'pause_ns':3000000}]," \
    "'locks':[{'class':'calm','id':'c','owner':'ann','tries':1000,'collisions':500,'wait_ns':900000000000}," \
    "{'class':'busy','id':'one','owner':'bo','tries':@100,'collisions':@4,'wait_ns':@300000000,'site':'app.c:7'," \
    "'holder':'hog','waiters':1,'hist':[0,0,0,0,0,0,0,0,0,0,0,0,@1,0,0,0,0,0,0,0,@3]}," \
    "{'class':'busy','id':'two','owner':'ann','tries':@100,'collisions':@2,'wait_ns':@110000000}]," \
    "'threads':[{'id':'8','name':'patient','state':'blocked','cpu_ns':@5000000,'waiting_on':'busy one'}]," \
    more "}"
#define TOY TOY_WITH(TOY_HEAPS)
// clang-format on

#define ESC "\033"
#define UP "\033OA"
#define DOWN "\033OB"

/* The screen on a mock, once it has rates. */
static inline struct term *toy_watch(const struct mock *mock, int width, int height)
{
    struct term *term = TERM(width, height, "-d", "0.1", mock->pid);
    SEE(term, "7.2%");
    return term;
}

/* Waits until one text is on the line after another's. */
#define SEE_BELOW(term, upper, lower)                                                              \
    UNTIL(term_y(term, upper) >= 0 && term_y(term, lower) == term_y(term, upper) + 1)

#endif
