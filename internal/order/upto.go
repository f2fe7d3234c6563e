package order

// Upto returns the numbers from 0 to n-1, in order.
func Upto(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
