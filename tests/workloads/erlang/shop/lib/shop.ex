defmodule Shop do
  @moduledoc "A release with one large named server and a few small unnamed ones."
  use Application

  def start(_type, _arguments) do
    carts = for id <- 1..3, do: Supervisor.child_spec({Shop.Cart, id}, id: id)
    registry = {Registry, keys: :unique, name: Shop.Registry}
    started = Supervisor.start_link([registry, Shop.Catalog | carts], strategy: :one_for_one)
    IO.puts("ready")
    started
  end
end

defmodule Shop.Catalog do
  use GenServer

  def start_link(_), do: GenServer.start_link(__MODULE__, nil, name: __MODULE__)
  def init(nil), do: {:ok, Enum.to_list(1..500_000)}
end

defmodule Shop.Cart do
  use GenServer

  def start_link(3),
    do: GenServer.start_link(__MODULE__, 3, name: {:via, Registry, {Shop.Registry, "ann"}})

  def start_link(id), do: GenServer.start_link(__MODULE__, id)
  def init(id), do: {:ok, id}
end
