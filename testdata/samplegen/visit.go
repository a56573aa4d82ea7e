package main

import (
	"fmt"
	"log/slog"
	"time"
)

type customer struct{ id, email, ip string }

func (s *shop) customer() customer {
	n := 1 + (int(s.regulars.Uint64())*37+41)%180
	networks := []string{"192.0.2.%d", "198.51.100.%d", "203.0.113.%d", "2001:db8::%x"}
	return customer{fmt.Sprintf("u_%04d", n), fmt.Sprintf("customer%d@example.com", n), fmt.Sprintf(networks[n%4], 10+n)}
}

// request is the entries, of several services, that share a request id.
type request struct {
	*shop
	customer
	requestID string
	start     time.Time
}

func (s *shop) request(c customer) request {
	s.wait(2*time.Second, 50*time.Second)
	return request{s, c, fmt.Sprintf("%012x", s.Uint64N(1<<48)), s.now}
}

func (r request) log(level slog.Level, service, message string, fields ...any) {
	r.shop.log(level, service, message, append([]any{"userId", r.id, "requestId", r.requestID}, fields...)...)
}

func (r request) respond(method, path string, status int) {
	level, message := slog.LevelInfo, "request completed"
	if status >= 500 {
		level, message = slog.LevelError, "request failed"
	} else if status >= 400 {
		level = slog.LevelWarn
	}
	r.wait(3*time.Millisecond, 60*time.Millisecond)
	r.log(level, "gateway", message, "ip", r.ip, slog.Group("http", "method", method, "path", path, "status", status),
		"durationMs", r.now.Sub(r.start).Milliseconds())
}

func (s *shop) visit() {
	c := s.customer()
	if s.IntN(2) == 0 {
		if s.IntN(8) == 0 {
			s.request(c).log(slog.LevelWarn, "auth", "login failed", "category", "auth", "ip", c.ip, "reason", "wrong password")
		}
		s.request(c).log(slog.LevelInfo, "auth", "login succeeded", "category", "auth", "ip", c.ip, "email", c.email)
	}
	if s.IntN(30) == 0 {
		s.request(c).log(slog.LevelInfo, "auth", s.pick("password changed", "two-factor login enabled"), "category", "security", "ip", c.ip)
	}
	for range 1 + s.IntN(3) {
		s.browse(s.request(c))
	}
	if s.IntN(3) == 0 {
		s.request(c).respond("POST", "/api/cart", 201)
		s.checkout(c)
	}
}

func (s *shop) browse(r request) {
	product := fmt.Sprintf("/api/products/%d", 1000+s.IntN(400))
	switch n := s.IntN(100); {
	case n < 4:
		r.respond("GET", product, 404)
	case n < 8:
		took := 800 + s.IntN(1500)
		s.now = s.now.Add(time.Duration(took) * time.Millisecond)
		r.log(slog.LevelWarn, "catalog", fmt.Sprintf("slow query took %d ms", took))
		r.respond("GET", product, 200)
	case n < 35:
		r.respond("GET", "/api/search?q="+s.pick("kettle", "lamp", "rucksack", "notebook", "headphones", "teapot"), 200)
	default:
		r.respond("GET", product, 200)
	}
}

func (s *shop) checkout(c customer) {
	const path = "/api/checkout"
	r := s.request(c)
	order := fmt.Sprintf("o_%d", 10000+int(s.now.Sub(opening)/time.Minute))
	if s.now.After(deploy) && s.now.Before(rollback) && s.IntN(8) > 0 {
		s.now = s.now.Add(5 * time.Second)
		r.log(slog.LevelError, "orders", "timeout after 5000 ms waiting for a database connection",
			"stack", "db.(*Pool).Acquire\n\tdb/pool.go:88\norders.(*Service).Place\n\torders/place.go:41")
		r.respond("POST", path, 503)
		return
	}
	s.wait(150*time.Millisecond, 600*time.Millisecond)
	switch n := s.IntN(100); {
	case n < 7:
		r.log(slog.LevelWarn, "payments", "payment declined", "orderId", order, "reason", s.pick("insufficient funds", "card expired"))
		r.respond("POST", path, 402)
	case n < 11:
		r.log(slog.LevelError, "payments", "connection reset by the card processor", "orderId", order)
		r.respond("POST", path, 502)
	default:
		r.log(slog.LevelInfo, "payments", "payment captured", "orderId", order, "amount", float64(900+s.IntN(14000))/100, "currency", "EUR")
		r.log(slog.LevelInfo, "orders", "order placed", "orderId", order, "items", 1+s.IntN(4))
		r.respond("POST", path, 201)
		r.log(slog.LevelInfo, "mailer", "receipt sent to "+c.email, "orderId", order)
	}
}

func (s *shop) passwordGuessing() {
	c := s.customer()
	c.ip = "203.0.113.250"
	for range 5 {
		s.request(c).log(slog.LevelWarn, "auth", "login failed", "category", "auth", "ip", c.ip, "reason", "wrong password")
	}
	s.log(slog.LevelWarn, "auth", "locked "+c.id+" after 5 failed logins", "category", "security", "userId", c.id, "ip", c.ip)
}
