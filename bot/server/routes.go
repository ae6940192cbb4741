package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// publicRoutes face the internet, so they name no repository to anyone who cannot sign.
func (r *replica) publicRoutes() http.Handler {
	router := r.probes()
	router.POST("/webhook", r.receiveWebhook, r.measure)
	router.GET("/metrics", func(c echo.Context) error {
		return c.String(http.StatusNotFound, "metrics name repositories, so they have an address of their own: set --metrics-listen\n")
	})
	return router
}

func (r *replica) privateRoutes() http.Handler {
	router := r.probes()
	router.GET("/metrics", echo.WrapHandler(promhttp.HandlerFor(r.metrics.registry, promhttp.HandlerOpts{})))
	return router
}

func (r *replica) probes() *echo.Echo {
	router := echo.New()
	router.GET("/healthz", func(c echo.Context) error {
		tasks := 0
		for _, t := range r.tenants {
			tasks += t.backlog.length()
		}
		return c.JSON(http.StatusOK, map[string]int{"tasks": tasks})
	})
	// GitHub and state are left out: a replica that waits for them can still take webhooks.
	router.GET("/readyz", func(c echo.Context) error {
		switch {
		case r.draining.Load():
			return c.String(http.StatusServiceUnavailable, errDraining.Error()+"\n")
		case !r.reachesQueue():
			return c.String(http.StatusServiceUnavailable, errUnreachable.Error()+"\n")
		}
		return c.String(http.StatusOK, "ready\n")
	})
	return router
}

func (r *replica) measure(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began := time.Now()
		err := next(c)
		r.metrics.webhookTime.Observe(time.Since(began).Seconds())
		r.metrics.webhooks.WithLabelValues(strconv.Itoa(c.Response().Status)).Inc()
		return err
	}
}
