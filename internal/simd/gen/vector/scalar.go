package vector

import (
	"log"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An Int is a 64-bit variable in a register. It lasts to the end of its scope.
type Int = reg.Register

// ints lists the Ints in scope, oldest first.
var ints []Int

func newInt() Int {
	x := build.GP64()
	ints = append(ints, x)
	return x
}

// Literal returns a new Int that holds n.
func Literal(n int) Int {
	x := newInt()
	queue(func() { target.setInt(x, n) })
	return x
}

// LoadInt reads a signed integer of 1, 2, 4 or 8 bytes. m must have no index.
func LoadInt(m Address, bytes int) Int {
	x := newInt()
	queue(func() { target.loadInt(x, m.mem, bytes) })
	return x
}

// Clone returns a new Int that holds x.
func Clone(x Int) Int { return AddressIn(x).Cursor().mem.Base }

// Increase adds n to x.
func Increase(x Int, n int) { Advance(n, AddressIn(x)) }

// Shift shifts x left, or right by a negative number of bits, and returns it.
func Shift(x Int, left int) Int {
	queue(func() { target.shift(x, left) })
	return x
}

// Multiply multiplies x by factor, and returns it.
func Multiply(x, factor Int) Int {
	queue(func() { target.multiply(x, factor) })
	return x
}

// An Address is base + index·scale + offset. It follows changes to its base and index.
type Address struct{ mem operand.Mem }

// AddressIn returns the address whose base is x.
func AddressIn(x Int) Address { return Address{operand.Mem{Base: x}} }

// Offset returns the address so many bytes after m.
func (m Address) Offset(bytes int) Address { return Address{m.mem.Offset(bytes)} }

// Vec returns the address of the i-th vector after m.
func (m Address) Vec(i int) Address { return m.Offset(i * Size) }

// Index returns m + i·scale, for an m without an index and a scale of 1, 2, 4 or 8.
func (m Address) Index(i Int, scale uint8) Address { return Address{m.mem.Idx(i, scale)} }

// Cursor returns m as it is now, with a base of its own and no index.
func (m Address) Cursor() Address {
	cursor := AddressIn(newInt())
	cursor.MoveTo(m)
	return cursor
}

// MoveTo sets m's base to another address.
func (m Address) MoveTo(other Address) {
	queue(func() { target.loadAddress(m.mem.Base, other.mem) })
}

// Advance adds a number of bytes to the base of each address.
func Advance(bytes int, addresses ...Address) {
	for _, m := range addresses {
		m.MoveTo(AddressIn(m.mem.Base).Offset(bytes))
	}
}

// Rows returns a function that addresses any of n rows, which lie stride bytes apart.
func Rows(stride Int, n int) func(first Address, row int) Address {
	offsets := []Int{nil, stride}
	for row := 2; row < n; row++ {
		offsets = append(offsets, AddressIn(offsets[row-1]).Index(stride, 1).Cursor().mem.Base)
	}
	return func(first Address, row int) Address {
		if row == 0 {
			return first
		}
		return first.Index(offsets[row], 1)
	}
}

// Local reserves n aligned vectors on the stack.
func Local(n int) Address {
	base := newInt()
	queue(func() { target.loadFrame(base) })
	return AddressIn(base).Offset(reserve(n))
}

// reserve adds n vectors to the frame, and returns their offset.
func reserve(n int) int {
	offset := (frame + Size - 1) / Size * Size
	frame = offset + n*Size
	return offset
}

// Parameter returns the address of a parameter that is a number or a pointer.
func Parameter(name string) Address { return resolve(signature.Params().Lookup(name)) }

// Element returns the address of an element of a parameter that is an array.
func Element(name string, i int) Address { return resolve(signature.Params().Lookup(name).Index(i)) }

// Result returns the address of the i-th result.
func Result(i int) Address { return resolve(signature.Results().At(i)) }

// Integer loads a parameter of type int.
func Integer(name string) Int { return LoadInt(Parameter(name), 8) }

// Pointer loads a parameter that is a pointer.
func Pointer(name string) Address { return AddressIn(Integer(name)) }

// Base loads the address of a slice parameter's first element.
func Base(name string) Address {
	return AddressIn(LoadInt(resolve(signature.Params().Lookup(name).Base()), 8))
}

// Length loads the length of a slice parameter.
func Length(name string) Int { return LoadInt(resolve(signature.Params().Lookup(name).Len()), 8) }

func resolve(c gotypes.Component) Address {
	resolved, err := c.Resolve()
	if err != nil {
		log.Fatalf("func%s: %v", signature, err)
	}
	return Address{resolved.Addr}
}
