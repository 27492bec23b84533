package relay

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/net/proxy"
)

var (
	loopbacks = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	direct    = &net.Dialer{Timeout: 30 * time.Second}
)

// dial reaches a host as the user's own programs would: through their proxy, if they have one for it.
func (r *Relay) dial(host string, port int) (net.Conn, error) {
	target := &url.URL{Scheme: "https", Host: net.JoinHostPort(host, strconv.Itoa(port))}
	if port == 80 {
		target.Scheme = "http"
	}
	via, err := r.rules.Proxy.ProxyFunc()(target)
	switch {
	case err != nil:
		return nil, err
	case via == nil:
		return direct.Dial("tcp", target.Host)
	case via.Scheme == "http" || via.Scheme == "https":
		return tunnel(via, target.Host)
	}
	socks, err := proxy.FromURL(via, direct)
	if err != nil {
		return nil, err
	}
	return socks.Dial("tcp", target.Host)
}

// tunnel asks an HTTP proxy for a connection to address.
func tunnel(via *url.URL, address string) (net.Conn, error) {
	conn, err := dialProxy(via)
	if err != nil {
		return nil, err
	}
	request := &http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Opaque: address},
		Host:   address,
		Header: http.Header{},
	}
	if via.User != nil {
		password, _ := via.User.Password()
		login := base64.StdEncoding.EncodeToString([]byte(via.User.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+login)
	}
	if err := handshake(conn, request); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func dialProxy(via *url.URL) (net.Conn, error) {
	if via.Scheme == "https" {
		return tls.DialWithDialer(direct, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "443")), nil)
	}
	return direct.Dial("tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "80")))
}

func handshake(conn net.Conn, request *http.Request) error {
	if err := errors.Join(conn.SetDeadline(time.Now().Add(direct.Timeout)), request.Write(conn)); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the proxy answered %s", response.Status)
	}
	return conn.SetDeadline(time.Time{})
}

// byteByByte keeps a buffer from taking the host's first bytes along with the proxy's answer.
type byteByByte struct{ io.Reader }

func (b byteByByte) Read(p []byte) (int, error) { return b.Reader.Read(p[:min(len(p), 1)]) }
