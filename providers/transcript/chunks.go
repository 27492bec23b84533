package transcript

const chunkSize = 2048

// chunks is a list that grows without copying, so that its peak memory is its size.
type chunks[T any] struct {
	parts [][]T
	len   int
}

func (c *chunks[T]) at(i int) *T { return &c.parts[i/chunkSize][i%chunkSize] }

func (c *chunks[T]) add(item T) {
	part := c.len / chunkSize
	if part == len(c.parts) {
		// Most transcripts are short, so the first chunk starts small.
		c.parts = append(c.parts, make([]T, 0, min(max(c.len, 64), chunkSize)))
	}
	c.parts[part] = append(c.parts[part][:c.len%chunkSize], item)
	c.len++
}

func (c *chunks[T]) truncate(n int) { c.len = n }
