/* SPDX-License-Identifier: BSD-3-Clause */
/* The HPL.dat reader: each trait of real files, then seeded properties. */
#include "base/arith.h"
#include "base/error.h"
#include "input/dat.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmocka.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { LINES = 31, TEXT_MAX = 1 << 16 };

/* Indexed by the line's number. */
static const struct {
    const char *values, *comment;
} clean[LINES + 1] = {
    [1] = {"A title", ""},
    {"and another", ""},
    {"result.txt", "output file name"},
    {"6", "device out"},
    {"2", "# of problems"},
    {"1000 2000", "Ns"},
    {"2", "# of NBs"},
    {"128 256", "NBs"},
    {"1", "PMAP"},
    {"2", "# of process grids"},
    {"1 2", "Ps"},
    {"4 3", "Qs"},
    {"16.5", "threshold"},
    {"1", "# of panel fact"},
    {"1", "PFACTs"},
    {"1", "# of recursive stopping"},
    {"8", "NBMINs"},
    {"1", "# of panels in recursion"},
    {"3", "NDIVs"},
    {"1", "# of recursive panel fact."},
    {"0", "RFACTs"},
    {"1", "# of broadcast"},
    {"5", "BCASTs"},
    {"1", "# of lookahead depth"},
    {"2", "DEPTHs"},
    {"2", "SWAP"},
    {"64", "swapping threshold"},
    {"1", "L1 in"},
    {"1", "U  in"},
    {"0", "Equilibration"},
    {"16", "memory alignment"},
};

/* Replaces a line's text. An empty `text` leaves the line out. */
typedef struct {
    int line;
    const char *text;
} edit;

enum { EDITS_MAX = 4 };

static hpl_plan plan, expected;
static char text[TEXT_MAX];
static char warnings[4096];

static void append(const char *more)
{
    assert_true(strlen(text) + strlen(more) < sizeof text);
    memcpy(text + strlen(text), more, strlen(more) + 1);
}

static void compose(const edit edits[EDITS_MAX], int lines, bool comments)
{
    text[0] = '\0';
    for (int line = 1; line <= lines; line++) {
        const char *replacement = NULL;
        for (int i = 0; edits && i < EDITS_MAX; i++)
            replacement = edits[i].line == line ? edits[i].text : replacement;
        append(replacement ? replacement : clean[line].values);
        append(!replacement && comments ? "   " : "");
        append(!replacement && comments ? clean[line].comment : "");
        append(replacement && !*replacement ? "" : "\n");
    }
}

static int read_bytes(hpl_plan *into, char *bytes, size_t size)
{
    warnings[0] = '\0';
    FILE *stream = fmemopen(bytes, size, "r");
    FILE *log = fmemopen(warnings, sizeof warnings, "w");
    const int err = hpl_dat_read_stream(into, stream, "t.dat", log);
    fclose(log);
    fclose(stream);
    return err;
}

static int read_text(hpl_plan *into)
{
    return read_bytes(into, text, strlen(text));
}

static void assert_holds(const char *message, const char *part)
{
    if (!strstr(message, part))
        fail_msg("'%s' lacks '%s', for:\n%.2000s", message, part, text);
}

/* The text gives `expected`, with that warning or with none. */
static void assert_reads(const char *warning)
{
    if (read_text(&plan))
        fail_msg("%s, for:\n%.2000s", hpl_error(), text);
    if (memcmp((const char *)&plan, (const char *)&expected, sizeof plan) != 0)
        fail_msg("another plan, for:\n%.2000s", text);
    if (warning)
        assert_holds(warnings, warning);
    else
        assert_string_equal(warnings, "");
}

static void assert_refused(const char *message)
{
    if (read_text(&plan) != HPL_BAD_INPUT)
        fail_msg("accepted:\n%.2000s", text);
    assert_holds(hpl_error(), message);
}

static void expect_plan_of(const edit edits[EDITS_MAX])
{
    compose(edits, LINES, true);
    assert_int_equal(read_text(&expected), HPL_OK);
    assert_string_equal(warnings, "");
}

static void each_line_has_its_meaning(void **state)
{
    (void)state;
    expect_plan_of((edit[EDITS_MAX]){{4, "8"}});
    const hpl_test last = hpl_plan_test(&expected, 7);
    char variant[HPL_VARIANT_MAX];
    hpl_test_variant(&last, variant);
    assert_string_equal(variant, "WC25L3C8");
    assert_string_equal(expected.output_name, "result.txt");
    assert_int_equal(hpl_plan_tests(&expected), 8);
    assert_true(last.params.n == 2000 && last.params.nb == 256 && last.p == 2 && last.q == 3);
    assert_true(expected.threshold == 16.5 && expected.swap == 2 && expected.swap_threshold == 64);
    assert_true(expected.l1_plain && expected.u_plain && !expected.equilibrate);
    assert_int_equal(expected.align, 16);
}

static void other_spellings_read_as_the_clean_file(void **state)
{
    (void)state;
    static const edit cases[][EDITS_MAX] = {
        {{1, "\ufeffA title"}},
        {{1, " "}, {2, " "}},
        {{3, " "}},
        {{3, "\n \t\n\u00a0\nresult.txt"}},
        {{6, "\t1000 \t   2000\tNs\r"}},
        {{6, "1000\u00a0\u00a02000\u00a0Ns"}},
        {{6, "1000\xa0\xa0+2000\xa0Ns"}},
        {{6, "1000, 2000"}},
        {{6, "1000 , 2000, Ns"}},
        {{6, "1000,2000"}},
        {{6, "1000 2000Ns"}},
        {{6, "01000 2000 3000 1e4 10,000 Ns"}},
        {{8, "128,256 NBs"}},
        {{8, "128 256 384 512"}},
        {{13, "16,5"}},
        {{13, "1.65e1#x"}},
        {{17, "8#x"}},
        {{17, "8!x"}},
        {{17, "8// 9"}},
        {{31, "16\n##### hpcc\n0 Number of additional sizes\n1200 10000 values of N"}},
        {{31, "16 memory alignment\n0 a vendor's extra setting"}},
    };
    expect_plan_of(NULL);
    for (int i = 0; i < HPL_LENGTH(cases); i++) {
        compose(cases[i], LINES, true);
        assert_reads(NULL);
    }
    compose(NULL, LINES, true);
    for (char *c = strchr(text, '\n'); c; c = strchr(c, '\n'))
        *c = '\r';
    assert_reads(NULL);
}

static void warnings_name_the_line_and_what_runs(void **state)
{
    (void)state;
    static const struct {
        edit written[EDITS_MAX], meant[EDITS_MAX];
        const char *warning;
    } cases[] = {
        {{{5, "4"}}, {{0}}, "t.dat, line 6: the count on line 5 is 4, but N lists 2"},
        {{{7, "3"}, {8, "64 096"}}, {{8, "64 96"}}, "line 8: the count on line 7 is 3"},
        {{{7, "3"}, {8, "128 256"}}, {{0}}, "line 8: the count on line 7 is 3"},
        {{{10, "3"}}, {{0}}, "line 12: the count on line 10 is 3, but Q lists 2"},
        {{{5, "1"}, {6, "20\u202f480 Ns"}}, {{5, "1"}, {6, "20"}}, "line 6: N starts with 20, as"},
        {{{6, "10 240  20 480"}}, {{6, "10 240"}}, "line 6: N starts with 10, as a blank ends"},
        {{{9, "2"}}, {{9, "0"}}, "line 9: PMAP is 2"},
        {{{15, "3"}}, {{15, "2"}}, "line 15: PFACT is 3"},
        {{{21, "-1"}}, {{21, "2"}}, "line 21: RFACT is -1"},
        {{{23, "7"}}, {{23, "1"}}, "line 23: BCAST is 7"},
        {{{26, "3"}}, {{26, "1"}}, "line 26: SWAP is 3"},
        {{{27, "-5"}}, {{27, "0"}}, "line 27: the swapping threshold is -5"},
        {{{28, "2"}, {29, "2"}}, {{28, "0"}, {29, "0"}}, "line 29: the form of U is 2"},
        {{{30, "2"}}, {{30, "1"}}, "line 30: EQUIL is 2"},
        {{{31, "0"}}, {{31, "4"}}, "line 31: ALIGN is 0"},
        {{{4, "stdout"}}, {{4, "file"}}, "line 4: the output device is \"stdout\""},
        {{{11, "1 2 Qs"}, {12, "4 3 Ps"}}, {{0}}, "line 11: by its position this line is P"},
    };
    for (int i = 0; i < HPL_LENGTH(cases); i++) {
        expect_plan_of(cases[i].meant);
        compose(cases[i].written, LINES, true);
        assert_reads(cases[i].warning);
    }

    compose((edit[EDITS_MAX]){{12, "4 Qs"}}, LINES, true);
    assert_int_equal(read_text(&plan), HPL_OK);
    assert_true(plan.p.count == 1 && plan.q.count == 1);
}

static void refusals_name_the_line_and_cause(void **state)
{
    (void)state;
    static const struct {
        edit written[EDITS_MAX];
        const char *message;
    } cases[] = {
        {{{5, "1"}, {6, "10,000"}}, "t.dat, line 6: N is \"10,000\"; expected whole numbers"},
        {{{5, "1"}, {6, "10,240"}}, "line 6: N is \"10,240\""},
        {{{5, "1"}, {6, "20,9"}}, "line 6: N is \"20,9\""},
        {{{5, "1"}, {6, "10\u00a0080"}}, "line 6: N is \"10 080\""},
        {{{6, "10,000"}}, "line 6: N is \"10,000\""},
        {{{6, "10 000 20 000"}}, "line 6: N is \"10 000\""},
        {{{8, "1 024 2 048"}}, "line 8: NB is \"1 024\""},
        {{{6, "10,240 20,480"}}, "line 6: N is \"10,240\""},
        {{{5, "4"}, {6, "10,240 20,480"}}, "line 6: N is \"10,240\""},
        {{{5, "4"}, {6, "10,240"}}, "line 6: N is \"10,240\""},
        {{{6, "1000 1e4"}}, "line 6: N is \"1e4\"; expected a whole number"},
        {{{6, "20.9 30"}}, "line 6: N is \"20.9\""},
        {{{6, "10k 20k"}}, "line 6: N is \"10k\""},
        {{{6, "1000;2000"}}, "line 6: N is \"1000;2000\""},
        {{{6, "NNNN Ns"}}, "line 6: N is \"NNNN\""},
        {{{6, "1000 ${N} Ns"}}, "line 6: N is \"${N}\", a template's placeholder"},
        {{{4, "@DEVICE@"}}, "line 4: the output device is \"@DEVICE@\""},
        {{{3, "{{ name }}"}, {4, "8"}}, "line 3: expected the output file's name"},
        {{{3, "HPL_{{n}}.out"}, {4, "8"}}, "line 3: expected the output file's name"},
        {{{3, "@NAME@"}, {4, "8"}}, "line 3: expected the output file's name"},
        {{{3, " "}, {4, "8 device out"}}, "line 3: expected the output file's name"},
        {{{6, "-1 5"}}, "line 6: N is \"-1\"; expected a whole number from 0 to 2147483646"},
        {{{6, "4294967297 5"}}, "line 6: N is \"4294967297\""},
        {{{5, "0"}}, "line 5: the count of Ns is \"0\""},
        {{{8, "0 1"}}, "line 8: NB is \"0\""},
        {{{11, "1 65536"}, {12, "1 65536"}}, "line 12: the grid is 65536 x 65536"},
        {{{13, "sixteen"}}, "line 13: the residual threshold is \"sixteen\""},
        {{{13, "nan"}}, "line 13"},
        {{{13, "1.6D1"}}, "line 13"},
        {{{13, "16,000"}}, "line 13"},
        {{{13, "1e-999"}}, "line 13"},
        {{{15, "99999999999999999999"}}, "line 15: PFACT is \"99999999999999999999\""},
        {{{15, "\x1b[1m"}}, "line 15: PFACT is \"\\x1b[1m\""},
        {{{19, "1"}}, "line 19: NDIV is \"1\""},
        {{{25, "-1"}}, "line 25: DEPTH is \"-1\""},
        {{{9, ""}}, "line 9: expected PMAP, found \"2 # of process grids\": a line is missing"},
        {{{9, "# note\n1 PMAP"}}, "line 9: expected PMAP, found \"# note\": this line or one"},
        {{{31, ""}}, "line 31: expected ALIGN, found the end of the file"},
    };
    for (int i = 0; i < HPL_LENGTH(cases); i++) {
        compose(cases[i].written, LINES, true);
        assert_refused(cases[i].message);
    }
}

static void no_missing_or_extra_line_goes_unnoticed(void **state)
{
    (void)state;
    for (int comments = 0; comments <= 1; comments++) {
        for (int line = 1; line <= LINES; line++) {
            compose((edit[EDITS_MAX]){{line, ""}}, LINES, comments);
            assert_refused("missing");
            char twice[128];
            snprintf(twice, sizeof twice, "1\n%s %s", clean[line].values,
                     comments ? clean[line].comment : "");
            compose((edit[EDITS_MAX]){{line, twice}}, LINES, comments);
            assert_refused("extra");
        }
    }
    for (int lines = 1; lines < LINES; lines++) {
        compose(NULL, lines, true);
        assert_refused("the end of the file");
    }
}

static void no_line_takes_a_doubtful_number(void **state)
{
    (void)state;
    static const char *const words[] = {"10,000",     "1e4",   "20.9", "0x10",
                                        "2147483648", "{{n}}", "$N"};
    for (int line = 4; line <= LINES; line++) {
        for (int i = 0; line != 13 && i < HPL_LENGTH(words); i++) {
            char place[32], quoted[32];
            snprintf(place, sizeof place, "t.dat, line %d: ", line);
            snprintf(quoted, sizeof quoted, " is \"%s\"", words[i]);
            compose((edit[EDITS_MAX]){{line, words[i]}}, LINES, true);
            assert_refused(place);
            assert_holds(hpl_error(), quoted);
        }
    }
}

static void long_lists_and_long_lines_are_read_whole(void **state)
{
    (void)state;
    enum { VALUES = 60, WIDTH = 300 };
    static char list[VALUES * WIDTH + 1];
    for (size_t i = 0; i < VALUES; i++)
        snprintf(list + i * WIDTH, WIDTH + 1, "%*zu", WIDTH, 1000 + i);
    compose((edit[EDITS_MAX]){{1, list}, {5, "60"}, {6, list}}, LINES, true);
    assert_int_equal(read_text(&plan), HPL_OK);
    assert_string_equal(warnings, "");
    assert_true(plan.n.count == VALUES && plan.align == 16);
    for (int i = 0; i < VALUES; i++)
        assert_int_equal(plan.n.values[i], 1000 + i);
}

static void the_short_form_ends_with_alignment_and_seed(void **state)
{
    (void)state;
    expect_plan_of((edit[EDITS_MAX]){{28, "0"}, {29, "0"}, {30, "1"}});
    compose((edit[EDITS_MAX]){{26, "16"}, {27, "100"}}, 27, false);
    assert_reads(NULL);
    compose((edit[EDITS_MAX]){{26, "16"}, {27, "7 Seed\nand a remark"}}, 27, true);
    assert_reads("line 27: the seed is 7, but the standard matrix is always used");
}

static void limits_hold(void **state)
{
    (void)state;
    static char many[2 * HPL_LIST_MAX + 3];
    for (size_t i = 0; i + 1 < sizeof many; i++)
        many[i] = i % 2 ? ' ' : '7';
    compose((edit[EDITS_MAX]){{5, "10000"}, {6, many}}, LINES, true);
    assert_int_equal(read_text(&plan), HPL_OK);
    assert_int_equal(hpl_plan_tests(&plan), 40000);
    compose((edit[EDITS_MAX]){{5, "10001"}, {6, many}}, LINES, true);
    assert_refused("line 6: N has more than the limit of 10000 values");
    compose((edit[EDITS_MAX]){{5, "10000"}, {6, many}, {7, "101"}, {8, many}}, LINES, true);
    assert_refused("line 8: the lists up to NB combine to more than the limit of 1000000 tests");

    static char large[HPL_DAT_BYTES_MAX + 1];
    compose(NULL, LINES, true);
    memset(large, ' ', sizeof large);
    *stpcpy(large, text) = ' ';
    assert_int_equal(read_bytes(&plan, large, sizeof large - 1), HPL_OK);
    assert_int_equal(read_bytes(&plan, large, sizeof large), HPL_BAD_INPUT);
    assert_holds(hpl_error(), "larger than the limit");
    large[15] = '\0';
    assert_int_equal(read_bytes(&plan, large, 2000), HPL_BAD_INPUT);
    assert_holds(hpl_error(), "line 2: found a zero byte, so this is not text");
}

static unsigned short seed[3] = {1, 2, 3};

static int draw(int choices)
{
    return (int)(nrand48(seed) % choices);
}

#define ONE_OF(...)                                                                                \
    ((const char *[]){__VA_ARGS__}[draw(HPL_LENGTH(((const char *[]){__VA_ARGS__})))])

static void append_blanks(int least)
{
    for (int i = least + draw(3); i > 0; i--)
        append(ONE_OF(" ", "\t", "\u00a0", "\u202f", "                                        "));
}

static void append_messy_line(int line)
{
    if (line > 2 && draw(8) == 0)
        append(ONE_OF("\n", "\r\n", " \t\n"));
    append_blanks(0);
    for (const char *c = clean[line].values; *c; c++) {
        append(*c == ' ' ? ONE_OF("", ",") : *c == '.' ? ONE_OF(".", ",") : (char[]){*c, '\0'});
        if (*c == ' ')
            append_blanks(1);
    }
    if (draw(2))
        append_blanks(1);
    else
        append("#");
    append(ONE_OF("", "9 9", "caf\u00e9", clean[line].comment));
    append(line == LINES && draw(2) ? "" : ONE_OF("\n", "\r\n"));
}

static void any_mix_of_spellings_reads_as_the_clean_file(void **state)
{
    (void)state;
    expect_plan_of(NULL);
    for (int trial = 0; trial < 500; trial++) {
        text[0] = '\0';
        append(ONE_OF("", "\ufeff"));
        for (int line = 1; line <= LINES; line++)
            append_messy_line(line);
        append(ONE_OF("", "\n\n", "\n##### hpcc\r\n0\tadditional sizes\r\n1200 10000 values\r\n"));
        assert_reads(NULL);
    }
}

static void any_damage_is_refused_or_can_run(void **state)
{
    (void)state;
    static const char bytes[] = "0123456789 \t\n\r,.-+#e{$\xc2\xa0\xff";
    for (int trial = 0; trial < 5000; trial++) {
        compose(NULL, LINES, draw(2));
        size_t size = strlen(text);
        for (int hits = 1 + draw(4); hits > 0; hits--) {
            const size_t at = (size_t)draw((int)size);
            const size_t width = (size_t)draw(12);
            memmove(text + at + width, text + at, size - at);
            size += width;
            for (size_t i = 0; i <= width; i++)
                text[at + i] = bytes[draw(draw(2) ? 11 : (int)sizeof bytes)];
        }
        assert_int_equal(LLVMFuzzerTestOneInput((const uint8_t *)text, size), 0);
    }
}

/* Intel MPI gives rank 0 such a stdin. */
static void stdin_may_be_a_socket(void **state)
{
    (void)state;
    int ends[2];
    compose(NULL, LINES, true);
    assert_int_equal(read_text(&expected), HPL_OK);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_int_equal(write(ends[1], text, strlen(text)), strlen(text));
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    assert_int_equal(hpl_dat_read(&plan, "/dev/stdin", stderr), HPL_OK);
    assert_memory_equal(&plan, &expected, sizeof plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_line_has_its_meaning),
        cmocka_unit_test(other_spellings_read_as_the_clean_file),
        cmocka_unit_test(warnings_name_the_line_and_what_runs),
        cmocka_unit_test(refusals_name_the_line_and_cause),
        cmocka_unit_test(no_missing_or_extra_line_goes_unnoticed),
        cmocka_unit_test(no_line_takes_a_doubtful_number),
        cmocka_unit_test(long_lists_and_long_lines_are_read_whole),
        cmocka_unit_test(the_short_form_ends_with_alignment_and_seed),
        cmocka_unit_test(limits_hold),
        cmocka_unit_test(stdin_may_be_a_socket),
        cmocka_unit_test(any_mix_of_spellings_reads_as_the_clean_file),
        cmocka_unit_test(any_damage_is_refused_or_can_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
