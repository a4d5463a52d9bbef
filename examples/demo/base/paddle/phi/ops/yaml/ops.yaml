- op : blur
  args : (Tensor x, int axis = 0)
  output : Tensor(out)
  kernel :
    func : blur
