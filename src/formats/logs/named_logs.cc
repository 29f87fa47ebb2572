#include "formats/logs/named_logs.h"

namespace szl {
namespace {

// A message may have line ends in it, as those of FastCGI programs do.
constexpr NamedLog kNginxError = {
    .name = "nginx_error",
    .summary = "nginx's error log",
    .clue = "#",
    .start = R"(^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d \[[a-z]+\] \d+#\d+: )",
    .pattern = R"((?s)^(?<time>\S+ \S+) \[(?<level>[a-z]+)\] (?<pid>\d+)#(?<thread>\d+): )"
               R"((?:\*(?<connection>\d+) )?(?<message>.*?))"
               R"((?:, client: (?<client>[^,\s]*)(?:, server: (?<server>[^,\n]*))?)"
               R"re((?:, request: "(?<request>.*?)"(?=, |\s*$))?(?:, subrequest: "[^"]*")?)re"
               R"re((?:, upstream: "(?<upstream>.*?)"(?=, |\s*$))?(?:, host: "(?<host>[^"]*)")?)re"
               R"re((?:, referrer: "(?<referrer>[^\n]*)")?|$))re",
    .ints = "pid thread connection",
    .sample =
        R"(2025/03/14 09:26:53 [error] 31#32: *7 upstream timed out, client: 10.0.0.9, )"
        R"(server: shop.test, request: "GET /cart HTTP/1.1", upstream: "http://10.0.0.2/cart", )"
        R"(host: "shop.test", referrer: "https://shop.test/")",
};

// The default ErrorLogFormat of 2.4, and the fixed layout of 2.2, which has no module, pid or port.
constexpr NamedLog kApacheError = {
    .name = "apache_error",
    .summary = "Apache's error log",
    .clue = "] [",
    .start = R"(^\[\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d[.\d]* \d{4}\] \[(?:[\w-]*:)?)"
             R"((?:emerg|alert|crit|error|warn|notice|info|debug|trace\d)\] )",
    .pattern = R"((?s)^\[(?<time>[^]]+)\] \[(?:(?<module>[\w-]*):)?(?<level>\w+)\] )"
               R"((?:\[pid (?<pid>\d+)(?::tid (?<thread>\d+))?\] )?(?:\S+\(\d+\): )?)"
               R"((?:(?<error>\((?:OS )?-?\d+\)[^:\n]*): )?)"
               R"((?:\[(?:client|remote) (?<client>[^]\s]+?)(?(<pid>)(?::(?<port>\d+))?)\] )?)"
               R"((?<message>(?:(?<code>AH\d{5}): )?.*?)(?:, referer:? (?<referrer>\S*)\s*)?$)",
    .ints = "pid thread port",
    .sample =
        "[Fri Mar 14 09:26:53.120000 2025] [core:error] [pid 31:tid 32] (13)Permission denied: "
        "[client 10.0.0.9:5120] AH00035: access to /a denied, referer: https://shop.test/",
};

// `option httplog`, after any of syslog's headers or none. A timer or a status of -1 means that the
// request never got so far, so it is absent. `option logasap` puts a + before unfinished numbers.
// A comma or tab before the client means that the line is a cell of a table. The noise is about
// connections that failed before any request.
constexpr NamedLog kHaproxy = {
    .name = "haproxy",
    .summary = "HAProxy's HTTP log",
    .clue = " [",
    .start = R"(^[^,\t]*?:\d+ \[\d\d/\w{3}/\d{4}:[\d:.]+\] \S+ [^\s/]+/\S+ (?:-?\d+/){4})",
    .noise = R"(:\d+ \[\d\d/\w{3}/\d{4}:[\d:.]+\] [^\s/]+/\S+: )",
    .joins_lines = false,
    .pattern = R"((?:^| )(?<client>\S+):(?<port>\d+) \[(?<time>[^]]+)\] (?<frontend>[^\s~]+)~? )"
               R"((?<backend>[^\s/]+)/(?<server>\S+) (?:-1|(?<request_ms>\d+))/)"
               R"((?:-1|(?<queue_ms>\d+))/(?:-1|(?<connect_ms>\d+))/(?:-1|(?<response_ms>\d+))/)"
               R"((?:-1|\+?(?<total_ms>\d+)) (?:-1|(?<status>\d+)) \+?(?<size>\d+) \S+ \S+ )"
               R"((?<termination>\S{4}) (?<connections>\d+)/\d+/\d+/\d+/\+?(?<retries>\d+) )"
               R"((?<server_queue>\d+)/(?<backend_queue>\d+) (?:(?<headers>\{.*?\}) )?)"
               R"re("(?<request>(?:(?<method>[^\s"]+) (?<path>[^\s"?]*))re"
               R"re((?:\?(?<query>[^\s"]*))?)re"
               R"re((?: (?<protocol>[^\s"]+))?)?[^"]*))re",
    .ints =
        "port request_ms queue_ms connect_ms response_ms total_ms status size connections "
        "retries server_queue backend_queue",
    .sample =
        "Mar 14 09:26:53 lb haproxy[31]: 10.0.0.9:5120 [14/Mar/2025:09:26:53.120] web~ "
        R"(shop/s1 1/0/2/40/43 200 512 - - ---- 3/3/1/1/0 0/0 {shop.test} "GET /cart?a HTTP/1.1")",
};

// For any log_line_prefix that starts with %m or %t. The prefix ends at the first colon with two
// spaces after it. The server indents each further line of a text with a tab, and writes an entry's
// DETAIL, HINT and the like as lines with prefixes of their own.
constexpr NamedLog kPostgres = {
    .name = "postgres",
    .summary = "PostgreSQL's log, with its durations and statements",
    .clue = ":  ",
    .start = R"(^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[.\d]* )"
             R"((?:(?!INFO|WARN|ERROR|DEBUG|TRACE|FATAL)[A-Z]{3,5}\b|[-+]\d)(?>.*?:  ))"
             R"((?<=LOG:  |ERROR:  |WARNING:  |NOTICE:  |FATAL:  |PANIC:  |INFO:  |DEBUG:  ))",
    .usual_lines = 5,
    .pattern = R"((?J)^(?<time>\S+ \S+ (?:[A-Z]+|[-+]\d\d(?::?\d\d)?)))"
               R"((?=(?:[^:\n[]++|\[|:(?!  ))*?\[(?<pid>\d+)[]-]|))"
               R"((?=(?:[^:\n ]++| |:(?!  ))*?[ :](?<user>[^\s:=]+)@(?<database>[^\s:@]+)|))"
               R"((?=(?:[^:\nu]++|u|:(?!  ))*?\buser=(?<user>[^\s,]*)|))"
               R"((?=(?:[^:\nd]++|d|:(?!  ))*?\bdb=(?<database>[^\s,]*)|))"
               R"(.*?(?<level>LOG|ERROR|WARNING|NOTICE|FATAL|PANIC|INFO|DEBUG):  )"
               R"((?:[0-9A-Z]{5}: )?(?<message>(?:duration: (?<ms>[\d.]+) ms *)?)"
               R"((?:(?<=LOG:  |LOG:  00000: | ms  ))"
               R"((?<step>statement|parse|bind|execute)(?: .*?)?: )"
               R"((?<statement>.*(?:\n\t.*)*+))?.*(?:\n\t.*)*+))"
               R"((?:\n(?>.*?:  )(?:(?<=DETAIL:  )(?<detail>.*(?:\n\t.*)*+))"
               R"(|(?<=HINT:  )(?<hint>.*(?:\n\t.*)*+)|(?<=CONTEXT:  )(?<context>.*(?:\n\t.*)*+))"
               R"(|(?<=STATEMENT:  )(?<statement>.*(?:\n\t.*)*+)|.*(?:\n\t.*)*+))*+)",
    .ints = "pid",
    .floats = "ms",
    .sample =
        "2025-03-14 09:26:53.120 UTC [31] ann@shop LOG:  duration: 2.5 ms  execute q: SELECT $1\n"
        "2025-03-14 09:26:53.120 UTC [31] ann@shop DETAIL:  parameters: $1 = '7'\n"
        "2025-03-14 09:26:53.120 UTC [31] ann@shop HINT:  none\n"
        "2025-03-14 09:26:53.120 UTC [31] ann@shop CONTEXT:  none",
};

// MySQL, MariaDB and Percona Server. The "# Time:" line is left out of an entry that has the time
// of the one before, so the time is taken from the SET line, which every entry has.
constexpr NamedLog kMysqlSlow = {
    .name = "mysql_slow",
    .summary = "MySQL's and MariaDB's slow query log",
    .clue = "# User@Host: ",
    .start = "^# User@Host: ",
    .noise =
        R"(^(?:# Time: \d|\S.*, Version: .* started with: *$|(?i:Tcp port): \d|Time\s+Id\s+Command\s))",
    .usual_lines = 101,
    .pattern =
        R"((?J)^# User@Host: [^[\n]*\[(?<user>[^]\n]*)\] @ (?<host>\S*) \[(?<client>[^]\n]*)\])"
        R"((?: +Id: +(?<thread>\d+))?.*\n)"
        R"((?:# (?:Thread_id: (?<thread>\d+) +)?(?:Schema: (?<database>\S*))?.*\n)*?)"
        R"(# Query_time: (?<query_time>[\d.]+) +Lock_time: (?<lock_time>[\d.]+) +)"
        R"(Rows_sent: (?<rows_sent>\d+) +Rows_examined: (?<rows_examined>\d+).*\n)"
        R"((?:(?!SET ).*\n)*+SET (?:.*,)?timestamp=(?<time>[\d.]+); *\n(?<statement>(?s:.*)))",
    .ints = "thread rows_sent rows_examined",
    .floats = "query_time lock_time",
    .sample =
        "# User@Host: ann[ann] @ web1 [10.0.0.9]\n"
        "# Thread_id: 31  Schema: shop  QC_hit: No\n"
        "# Query_time: 2.5  Lock_time: 0.01  Rows_sent: 1  Rows_examined: 900\n"
        "SET timestamp=1741944413;\n"
        "SELECT 1;",
};

}  // namespace

extern constinit const Format kNginxErrorFormat = NamedLogFormat<kNginxError>();
extern constinit const Format kApacheErrorFormat = NamedLogFormat<kApacheError>();
extern constinit const Format kHaproxyFormat = NamedLogFormat<kHaproxy>();
extern constinit const Format kPostgresFormat = NamedLogFormat<kPostgres>();
extern constinit const Format kMysqlSlowFormat = NamedLogFormat<kMysqlSlow>();

std::span<const NamedLog* const> AllNamedLogs() {
  static constexpr const NamedLog* kAll[] = {&kNginxError, &kApacheError, &kHaproxy, &kPostgres,
                                             &kMysqlSlow};
  return kAll;
}

}  // namespace szl
