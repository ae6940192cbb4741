package fakegithub

import "github.com/labstack/echo/v4"

type teams struct{}

func (s *Server) routeTeams(*echo.Group) {}
