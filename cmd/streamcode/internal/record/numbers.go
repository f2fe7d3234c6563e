package record

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// AppendTime appends t as every record shows it: RFC 3339 in UTC, to the microsecond.
func AppendTime(dst []byte, t time.Time) []byte {
	return t.UTC().AppendFormat(dst, "2006-01-02T15:04:05.000000Z")
}

func appendInt(dst []byte, n int) []byte { return strconv.AppendInt(dst, int64(n), 10) }

// appendFloat appends x to at most six decimals, or null if it is not finite.
func appendFloat(dst []byte, x float64) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return append(dst, "null"...)
	}
	dst = strconv.AppendFloat(dst, x, 'f', 6, 64)
	for n := len(dst); dst[n-1] == '0' && dst[n-2] != '.'; n-- {
		dst = dst[:n-1]
	}
	return dst
}

func number(x float64) string { return string(appendFloat(nil, x)) }

func percent(fraction float64) string { return fmt.Sprintf("%.0f%%", 100*fraction) }
