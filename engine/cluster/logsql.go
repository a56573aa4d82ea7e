package cluster

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shardlog/shardlog/engine/internal/store"
)

// Filters in LogsQL are built only by these functions, which quote every name and every value.

const (
	everything = "*"
	nothing    = "!*"

	// longestClause lets two clauses and their pipes keep within the 16 KiB that VictoriaLogs allows a query by default.
	longestClause = 7 << 10

	timeLayout = "2006-01-02T15:04:05.999999999Z"
)

func all(filters ...string) string { return join(" AND ", everything, nothing, filters) }

func anyOf(filters ...string) string { return join(" OR ", nothing, everything, filters) }

func join(operator, neutral, decisive string, filters []string) string {
	filters = slices.DeleteFunc(slices.Clone(filters), func(filter string) bool { return filter == neutral })
	switch {
	case slices.Contains(filters, decisive):
		return decisive
	case len(filters) == 0:
		return neutral
	case len(filters) == 1:
		return filters[0]
	}
	return "(" + strings.Join(filters, operator) + ")"
}

func not(filter string) string {
	switch filter {
	case everything:
		return nothing
	case nothing:
		return everything
	}
	return "!(" + filter + ")"
}

func has(name string) string { return strconv.Quote(name) + ":*" }

func among(name string, values ...string) string {
	if len(values) == 0 {
		return nothing
	}
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(value)
	}
	return strconv.Quote(name) + ":in(" + strings.Join(quoted, ",") + ")"
}

func matches(name, expression string) string {
	return strconv.Quote(name) + ":~" + strconv.Quote(expression)
}

func anyFieldMatches(expression string) string { return "*:~" + strconv.Quote(expression) }

// between includes both ends. It spells all the digits, since a shorter time stands for a whole second.
func between(first, last int64) string {
	const layout = "2006-01-02T15:04:05.000000000Z"
	if first = max(first, 0); first > last {
		return nothing
	}
	return fmt.Sprintf("%s:[%s,%s]", timeField, store.TimeOf(first).Format(layout), store.TimeOf(last).Format(layout))
}

// shippedBy matches the rows of a store whose ids are after one, and through another.
func shippedBy(identity string, after, through uint64) string {
	if after >= through {
		return nothing
	}
	return all(rowsOf(identity), fmt.Sprintf("%s:range[%d,%d]", idField, after+1, through))
}

func rowsOf(identity string) string { return fmt.Sprintf("{%s=%q}", storeField, identity) }

// The two kinds of row that are entries. Where a delete takes the first row of a block, it leaves a row
// that has its time and its stream but no field, and that is none.
const (
	notEmpty    = "*:*"
	shippedRows = "({" + storeField + `!=""} AND ` + idField + ":*)"
	foreignRows = "({" + storeField + `="",` + controlField + `=""} AND ` + notEmpty + ")"
)

// pack joins alternatives into as few filters as keep to about so many bytes each.
func pack(alternatives []string, longest int) (filters []string) {
	alternatives = slices.DeleteFunc(slices.Clone(alternatives), func(filter string) bool { return filter == nothing })
	for len(alternatives) > 0 {
		count, length := 1, len(alternatives[0])
		for ; count < len(alternatives) && length+len(alternatives[count]) < longest; count++ {
			length += len(alternatives[count]) + len(" OR ")
		}
		filters, alternatives = append(filters, anyOf(alternatives[:count]...)), alternatives[count:]
	}
	return filters
}
