package viewer

import tea "charm.land/bubbletea/v2"

// cursor is the place in a list, with the keys that move it.
type cursor struct {
	at, top int
	// count is the number typed before a key.
	count int
}

// key moves by a key, and reports whether it was one for moving.
func (c *cursor) key(key string, rows int) bool {
	if len(key) == 1 && key[0] >= '0' && key[0] <= '9' {
		c.count = min(c.count*10+int(key[0]-'0'), 1<<30)
		return true
	}
	count := c.count
	times := max(c.count, 1)
	c.count = 0
	switch key {
	case "j", "down":
		c.at += times
	case "k", "up":
		c.at -= times
	case "d", "pgdown":
		c.at += 10 * times
	case "u", "pgup":
		c.at -= 10 * times
	case "g", "home":
		c.at = count - 1
	case "G", "end":
		c.at = count - 1
		if count == 0 {
			c.at = rows
		}
	default:
		return false
	}
	c.move(0, rows)
	return true
}

func (c *cursor) move(by, rows int) { c.at = max(min(c.at+by, rows-1), 0) }

// window scrolls so that the cursor shows with a little around it, and returns the rows to draw.
func (c *cursor) window(rows, height int) (from, to int) {
	margin := min(2, max(height-1, 0)/2)
	c.top = max(min(c.top, c.at-margin), c.at+margin+1-height)
	c.top = max(min(c.top, rows-height), 0)
	return c.top, min(c.top+max(height, 0), rows)
}

// click selects the row that is drawn y rows down the window.
func (c *cursor) click(y, rows int) {
	if y >= 0 && c.top+y < rows {
		c.at = c.top + y
	}
}

func wheel(msg tea.MouseWheelMsg) int {
	switch msg.Button {
	case tea.MouseWheelUp:
		return -1
	case tea.MouseWheelDown:
		return 1
	}
	return 0
}
