package relay

import (
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// serveNames answers DNS questions from the rules alone, so that none leaves the machine.
func (r *Relay) serveNames(conn *net.UDPConn) {
	packet := make([]byte, 1500)
	for {
		n, from, err := conn.ReadFromUDPAddrPort(packet)
		if err != nil {
			return
		}
		var query dnsmessage.Message
		if query.Unpack(packet[:n]) != nil || len(query.Questions) != 1 {
			continue
		}
		reply := r.answer(query)
		if packed, err := reply.Pack(); err == nil {
			_, _ = conn.WriteToUDPAddrPort(packed, from)
		}
	}
}

func (r *Relay) answer(query dnsmessage.Message) dnsmessage.Message {
	reply := dnsmessage.Message{
		Header: dnsmessage.Header{
			ID:                 query.ID,
			Response:           true,
			RecursionDesired:   query.RecursionDesired,
			RecursionAvailable: true,
		},
		Questions: query.Questions,
	}
	question := query.Questions[0]
	address, found := r.resolve(strings.ToLower(strings.TrimSuffix(question.Name.String(), ".")))
	if !found {
		reply.RCode = dnsmessage.RCodeNameError
	} else if question.Type == dnsmessage.TypeA {
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: address.As4()},
		}}
	}
	return reply
}

func (r *Relay) resolve(name string) (address netip.Addr, found bool) {
	switch {
	case name == "localhost" || strings.HasSuffix(name, ".localhost"):
		return loopbacks[0], true
	case strings.HasSuffix(name, ".arpa"):
		// An address's name is no host that anybody wanted to reach.
		return address, false
	}
	return r.standIn(name)
}
