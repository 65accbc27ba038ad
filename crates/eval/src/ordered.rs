//! Search trees and sorted lists, which chance seldom makes beyond three nodes.

use std::rc::Rc;

use crate::machine::Machine;
use crate::value::Value;

impl Machine<'_> {
    /// Whether this world's values of recursive datatypes are large, and have their keys in order.
    pub(crate) fn favours_search_trees(&self) -> bool {
        self.is_strict && self.world % 3 == 1
    }

    /// Numbers the keys of a tree or a list from `next` upwards, from left to right. A node's key
    /// is its first integer.
    pub(crate) fn put_in_order(&mut self, value: &mut Value, next: &mut i128) {
        let Value::Data(id, _, fields) = value else { return };
        let is_child = |field: &Value| matches!(field, Value::Data(own, ..) if own == id);
        let children: Vec<usize> = (0..fields.len()).filter(|at| is_child(&fields[*at])).collect();
        let key = fields.iter().position(|field| matches!(field, Value::Int(_)));
        let Some(key) = key.filter(|_| !children.is_empty()) else { return };
        let fields = Rc::make_mut(fields);
        let (before, after) = children.split_at(children.len() / 2);
        for child in before {
            self.put_in_order(&mut fields[*child], next);
        }
        fields[key] = Value::Int(*next);
        *next += if self.random.below(4) == 0 { 2 } else { 1 };
        for child in after {
            self.put_in_order(&mut fields[*child], next);
        }
    }
}
