// Package relay is a box's only way to the network. It answers for each allowed name with an
// address of the box's own loopback, and carries the connections to that address on to the real
// host. So programs need no proxy settings, and TLS runs from them to the host.
package relay

import (
	"cmp"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
)

// NameServer is where the box's programs ask for names. The stand-ins for hosts follow it.
var NameServer = netip.AddrFrom4([4]byte{127, 77, 0, 1})

const (
	// mostNames bounds the listeners that a pattern can cause.
	mostNames = 1024
	// mostRefused is more than a message can show.
	mostRefused = 20
)

// Network is the box's side.
type Network interface {
	// Inside runs f so that the sockets that it makes are the box's.
	Inside(f func() error) error
	// Claim gives the box's loopback one more address.
	Claim(netip.Addr) error
}

// Relay serves one box, for as long as its process lives.
type Relay struct {
	rules Rules
	box   Network
	// suspended keeps the hosts out of reach. The local ports stay open.
	suspended atomic.Bool

	mu       sync.Mutex
	standIns map[string]netip.Addr
	last     netip.Addr
	refused  []string
}

// Start begins to serve.
func Start(rules Rules, box Network) (*Relay, error) {
	r := &Relay{rules: rules, box: box, standIns: map[string]netip.Addr{}, last: NameServer}
	for _, host := range rules.Hosts {
		// No name is asked for on the way to an address.
		if address, err := netip.ParseAddr(host.Name); err == nil && !host.IsLocal() {
			if err := box.Claim(address); err != nil {
				return nil, err
			}
		}
	}
	return r, box.Inside(r.listenAtFixedAddresses)
}

func (r *Relay) listenAtFixedAddresses() error {
	for _, port := range r.rules.Local {
		r.listenLocally(port, func() bool { return true })
	}
	for _, host := range r.rules.Hosts {
		address, err := netip.ParseAddr(host.Name)
		for _, port := range host.Ports {
			if host.IsLocal() {
				r.listenLocally(port, r.hostsOpen)
			} else if err == nil {
				r.listen(address, host.Name, port, r.hostsOpen)
			}
		}
	}
	names, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(NameServer, 53)))
	if err != nil {
		return err
	}
	go r.serveNames(names)
	return nil
}

func (r *Relay) hostsOpen() bool { return !r.suspended.Load() }

// Suspend keeps the hosts out of reach, or ends that.
func (r *Relay) Suspend(suspended bool) { r.suspended.Store(suspended) }

// Refused returns the names that were asked for in vain since the last call.
func (r *Relay) Refused() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	refused := r.refused
	r.refused = nil
	return refused
}

// standIn returns the address that leads to a host, if it is allowed.
func (r *Relay) standIn(name string) (address netip.Addr, allowed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ports := r.rules.PortsOf(name)
	if len(ports) == 0 || !r.hostsOpen() || len(r.standIns) == mostNames {
		if len(r.refused) < mostRefused && !slices.Contains(r.refused, name) {
			r.refused = append(r.refused, name)
		}
		return address, false
	}
	if known, ok := r.standIns[name]; ok {
		return known, true
	}
	r.last = r.last.Next()
	r.standIns[name] = r.last
	err := r.box.Inside(func() error {
		for _, port := range ports {
			r.listen(r.last, name, port, r.hostsOpen)
		}
		return nil
	})
	return r.last, err == nil
}

func (r *Relay) listenLocally(port int, open func() bool) {
	for _, address := range loopbacks {
		r.listen(address, "localhost", port, open)
	}
}

// listen carries the connections to an address in the box on to a host, while open says so.
func (r *Relay) listen(address netip.Addr, host string, port int, open func() bool) {
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(address, uint16(port))))
	if err != nil {
		// The port is taken by a test or an earlier rule, or the machine has no IPv6.
		return
	}
	go func() {
		for {
			inner, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			go r.carry(inner, host, port, open())
		}
	}()
}

func (r *Relay) carry(inner *net.TCPConn, host string, port int, open bool) {
	defer func() { _ = inner.Close() }()
	if !open {
		return
	}
	outer, err := r.dial(host, port)
	if err != nil {
		// A reset, unlike a plain close, reads as the network's failure.
		_ = inner.SetLinger(0)
		return
	}
	defer func() { _ = outer.Close() }()
	var copying sync.WaitGroup
	copying.Go(func() { pour(outer, inner) })
	pour(inner, outer)
	copying.Wait()
}

// pour copies one direction of a connection, and passes on its end.
func pour(to, from net.Conn) {
	_, err := io.Copy(to, from)
	half, canHalfClose := to.(interface{ CloseWrite() error })
	if !canHalfClose || cmp.Or(err, half.CloseWrite()) != nil {
		_ = to.Close()
	}
}
